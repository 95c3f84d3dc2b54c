#include "asm/rewrite/rewrite.h"

#include <gtest/gtest.h>

#include <random>

#include "asm/object/elf.h"
#include "tests/asm/reading.h"

namespace wavesim::test {
namespace {

using enum Edit::Kind;
using Edits = std::vector<Edit>;

struct Case {
  std::string_view name;
  std::string_view before;
  Edits edits;
  std::string_view after;  // Or a part of the refusal.
};

std::string rewritten(const assembly::Input& read, const Edits& edits) {
  const assembly::Input input = assembly::for_rewrite(read);
  EditList edit_list(input.program);
  edit_list.apply(edits);
  return *assembly::rewrite(input, edit_list).text;
}

void expect_rewrites(const assembly::LoadOptions& options, std::initializer_list<Case> cases) {
  for (const Case& one : cases) {
    std::string text;
    const std::string error =
        error_of([&] { text = rewritten(read(std::string(one.before), options), one.edits); });
    if (one.after.find('\n') != std::string_view::npos) {
      EXPECT_EQ(text, one.after) << one.name << ": " << error;
    } else {
      EXPECT_TRUE(mentions(error, one.after)) << one.name;
    }
  }
}

Edit nop_before(isa::Index at) { return {insert_before, at, "s_nop 1"}; }
Edit nop_after(isa::Index at) { return {insert_after, at, "s_nop 2"}; }

TEST(Rewrite, KeepsEveryOtherByte) {
  expect_rewrites(
      without_llvm("gfx900"),
      {
          {"both sides of a label",
           "  s_barrier ; a\nl:\n\ts_branch l\n",
           {nop_after(0), nop_before(1)},
           "  s_barrier ; a\n  s_nop 2\nl:\n\ts_nop 1\n\ts_branch l\n"},
          {"CRLF, a mark and no last line end",
           "\xef\xbb\xbfs_barrier\r\ns_barrier",
           {nop_before(0), nop_after(1)},
           "\xef\xbb\xbfs_nop 1\r\ns_barrier\r\ns_barrier\r\ns_nop 2"},
          {"a label on the line",
           "l: s_branch l\n",
           {nop_before(0)},
           "l: s_nop 1\n   s_branch l\n"},
          {"comments around it",
           "/* a\n*/ s_barrier /* b\n*/\n",
           {nop_before(0), nop_after(0)},
           "/* a\n*/ s_nop 1\n   s_barrier\n   s_nop 2 /* b\n*/\n"},
          {"replaced", "\tS_NOP  0  // \xff\n", {{replace, 0, "s_nop 3"}}, "\ts_nop 3  // \xff\n"},
          {"removed",
           " s_nop 0\nl: s_nop 0\ns_nop 0 ; why\ns_endpgm\n",
           {{remove, 0}, {remove, 1}, {remove, 2}},
           "l: \n ; why\ns_endpgm\n"},
      });
}

TEST(Rewrite, KeepsBranchesOnTheirTargets) {
  expect_rewrites(
      without_llvm("gfx900"),
      {
          {"forward",
           "s_cbranch_scc0 1\ns_barrier\ns_endpgm\n",
           {nop_after(1), nop_before(2)},
           "s_cbranch_scc0 2\ns_barrier\ns_nop 2\ns_nop 1\ns_endpgm\n"},
          {"backward",
           "s_barrier\ns_cbranch_scc0 65534\ns_branch -3\n",
           {nop_before(0)},
           "s_nop 1\ns_barrier\ns_cbranch_scc0 65533\ns_branch -4\n"},
          {"absorbed by alignment",
           "s_branch 3\ns_barrier\n.p2align 4\ns_endpgm\n",
           {nop_before(1)},
           "s_branch 3\ns_nop 1\ns_barrier\n.p2align 4\ns_endpgm\n"},
          {"a listing that loses a line",
           "s_branch 1 // 000000000000: BF820001\ns_nop 0 // 000000000004: BF800000\ns_endpgm // "
           "000000000008: BF810000\n",
           {{remove, 1}},
           "s_branch 0 // 000000000000: BF820001\ns_endpgm // 000000000008: BF810000\n"},
          {"a relocation",
           "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, x@rel32@lo+4\ns_addc_u32 s1, s1, x@rel32@hi+12\n",
           {nop_before(1)},
           "s_getpc_b64 s[0:1]\ns_nop 1\ns_add_u32 s0, s0, x@rel32@lo+8\ns_addc_u32 s1, s1, "
           "x@rel32@hi+16\n"},
          {"a stale relocation against a function",
           "f: s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, f@rel32@lo+8\ns_setpc_b64 s[0:1]\n",
           {nop_before(1)},
           "f: s_getpc_b64 s[0:1]\ns_nop 1\ns_add_u32 s0, s0, f@rel32@lo+8\ns_setpc_b64 s[0:1]\n"},
          {"a literal offset to code",
           "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 12\ns_setpc_b64 s[0:1]\ns_barrier\ns_endpgm\n",
           {nop_before(3)},
           "literal offset from the PC"},
          {"a literal offset to data",
           "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 0x400\ns_endpgm\n",
           {nop_before(2)},
           "--expand"},
          {"clear of a literal offset",
           "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 0x400\n",
           {nop_before(0)},
           "s_nop 1\ns_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 0x400\n"},
      });
}

TEST(Rewrite, MendsClausesAndDelays) {
  constexpr std::string_view kClause =
      "s_clause 0x1\ns_load_b32 s2, s[0:1], 0\ns_load_b32 s3, s[0:1], 4\n";
  constexpr std::string_view kDelay =
      "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_2)\nv_nop\nv_nop\n";
  expect_rewrites(
      without_llvm("gfx1100"),
      {
          {"in a clause",
           kClause,
           {nop_before(2), nop_after(2)},
           "s_clause 0x2\ns_load_b32 s2, s[0:1], 0\ns_nop 1\ns_load_b32 s3, s[0:1], 4\ns_nop 2\n"},
          {"at its head",
           kClause,
           {nop_before(1)},
           "s_nop 1\ns_clause 0x1\ns_load_b32 s2, s[0:1], 0\ns_load_b32 s3, s[0:1], 4\n"},
          {"a clause of one", kClause, {{remove, 2}}, "s_load_b32 s2, s[0:1], 0\n"},
          {"in a skip",
           kDelay,
           {nop_before(2)},
           "s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)\nv_nop\ns_nop "
           "1\nv_nop\n"},
          {"out of reach", kDelay, Edits(5, {insert_before, 2, "v_nop"}),
           "s_delay_alu instid0(VALU_DEP_1)\nv_nop\nv_nop\nv_nop\nv_nop\nv_nop\nv_nop\nv_nop\n"},
      });
}

using RewriteWithLlvm = WithLlvm;

TEST_F(RewriteWithLlvm, EditsAroundMacrosButNotInThem) {
  constexpr std::string_view kMacro = ".macro m\ns_barrier\ns_barrier\n.endm\n  m\n";
  expect_rewrites(with_llvm("gfx900"),
                  {
                      {"around a call",
                       kMacro,
                       {nop_before(0), nop_after(1)},
                       ".macro m\ns_barrier\ns_barrier\n.endm\n  s_nop 1\n  m\n  s_nop 2\n"},
                      {"inside", kMacro, {nop_before(1)}, "inside a macro expansion; use --expand"},
                      {"after .rept",
                       ".rept 2\ns_barrier\n.endr\ns_endpgm\n",
                       {nop_after(1)},
                       ".rept 2\ns_barrier\n.endr\ns_nop 2\ns_endpgm\n"},
                      {"under a macro's label",
                       ".macro m\nl: s_branch l\n.endm\nm\n",
                       {nop_before(0)},
                       "where a branch or jump lands"},
                      {"raw words",
                       ".long 0xbf840001\n.long 0xbf8a0000\n.long 0xbf810000\n",
                       {nop_before(1)},
                       "s_cbranch_scc0 2\ns_nop 1\n.long 0xbf8a0000\n.long 0xbf810000\n"},
                  });
  EXPECT_TRUE(mentions(
      error_of([] { rewritten(read(object_of("k: s_endpgm\n", "gfx900"), {}), {}); }), "--expand"));
}

TEST_F(RewriteWithLlvm, ALongNopKeepsItsSizeInEveryForm) {
  const std::string flat =
      ".type k,@function\nk: s_cbranch_scc0 2\nv_nop_e64\ns_barrier\ns_endpgm\n";
  const std::string words = "k: s_cbranch_scc0 2\n.long 0xd1400000, 0\ns_barrier\ns_endpgm\n";
  for (const std::string& form :
       {flat, ".if 1\n" + flat + ".endif\n", words, object_of(flat, "gfx900")}) {
    const assembly::Input input = read(form, with_llvm("gfx900"));
    EXPECT_EQ(outline(input.program), "s_cbranch_scc0>2 v_nop s_barrier s_endpgm");
    EXPECT_TRUE(mentions(*assembly::expand(input).text, "v_nop_e64"));
  }
}

TEST_F(RewriteWithLlvm, AnExpandedDescriptorAssemblesToTheSameBytes) {
  const auto descriptor_in = [](const std::string& object) {
    return std::string(assembly::Elf(object).find_section(".rodata")->bytes);
  };
  for (const std::string_view target : {"gfx803", "gfx900:xnack+", "gfx906:xnack-", "gfx1030"}) {
    for (const int sgprs : {1, 40, 98, 102}) {
      const std::string object =
          object_of(cat(".type k,@function\nk: s_endpgm\n.rodata\n.amdhsa_kernel k\n"
                        ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr ",
                        sgprs, "\n.end_amdhsa_kernel\n"),
                    target);
      const std::string text = *assembly::expand(read(object, with_llvm())).text;
      EXPECT_EQ(descriptor_in(object_of(text, target)), descriptor_in(object)) << target << sgprs;
    }
  }
}

TEST(Expansion, OfAListingKeepsItsWaveSize) {
  assembly::LoadOptions options = without_llvm("gfx1030");
  options.wave_size = 64;
  const assembly::Input listing = read("0000000000000000 <k>:\n\ts_endpgm\n", options);
  EXPECT_EQ(read(*assembly::expand(listing).text, without_llvm()).program.target.wave_size, 64);
}

TEST_F(RewriteWithLlvm, ExpandedTextTakesAnyEditAndAssembles) {
  const std::string source =
      ".macro m\ns_cbranch_scc0 1\ns_barrier\n.endm\n.type k,@function\nk: m\ns_getpc_b64 "
      "s[0:1]\ns_add_u32 s0, s0, 0x5c\ns_setpc_b64 s[0:1]\n"
      ".rept 20\ns_barrier\n.endr\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr "
      "4\n.amdhsa_next_free_sgpr 4\n.end_amdhsa_kernel\n";
  for (const std::string& form : {source, object_of(source, "gfx900")}) {
    const assembly::Input flat = assembly::expand(read(form, with_llvm("gfx900")));
    const std::string text = rewritten(flat, {nop_before(1), nop_before(3), nop_before(9)});
    EXPECT_TRUE(mentions(text, ".amdhsa_kernel k"));
    const std::string steps = outline(read(object_of(text, "gfx900"), {}).program);
    EXPECT_TRUE(mentions(
        steps, "s_cbranch_scc0>3 s_nop s_barrier s_getpc_b64 s_nop s_add_u32 s_setpc_b64>28 "));
  }
}

TEST_F(RewriteWithLlvm, AnEditedListingAssemblesToTheSameControlFlow) {
  constexpr isa::Index kSize = 300;
  std::mt19937 random(7);
  std::string source;
  Edits edits;
  for (isa::Index at = 0; at < kSize; ++at) {
    const std::string choices[] = {cat("s_cbranch_scc1 .L", random() % kSize),
                                   "s_mov_b32 s0, 0x1234", "v_add_f32_e64 v0, v1, v2", "s_nop 0"};
    const size_t choice = random() % 4;
    source += cat(".L", at, ": ", choices[choice], '\n');
    if (random() % 4 == 0) edits.push_back(random() % 2 == 0 ? nop_before(at) : nop_after(at));
    if (choice == 3 && random() % 2 == 0) edits.push_back({remove, at});
  }
  const std::string listing =
      run_llvm("llvm-objdump", {"-d", "-"}, object_of("k:\n" + source + "s_endpgm\n", "gfx900"));
  const assembly::Input input = read(listing, without_llvm("gfx900"));
  EditList edit_list(input.program);
  edit_list.apply(edits);
  const std::string text = *assembly::rewrite(input, edit_list).text;
  const std::string object = object_of("k" + text.substr(text.find("<k>:") + 3), "gfx900");
  EXPECT_EQ(outline(read(object, {}).program), outline(edit_list.program()));
}

}  // namespace
}  // namespace wavesim::test
