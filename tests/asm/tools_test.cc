// What is read through LLVM's tools: macros, raw words and binaries.
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <random>

#include "asm/object/elf.h"
#include "support/process.h"
#include "tests/asm/reading.h"
#include "tests/cli/invoke.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

using Macros = WithLlvm;
using Binaries = WithLlvm;

// "k.s:3 <inner@7 <outer@9"
std::string origin_of(const Program& program, isa::Index at) {
  const std::string& file = program.file_of(at);
  std::string text = cat(file.substr(file.rfind('/') + 1), ':', program.places[at].line);
  for (uint32_t call = program.places[at].expansion; call != isa::kNoIndex;
       call = program.expansions[call].parent) {
    text += cat(" <", program.expansions[call].macro, '@', program.expansions[call].line);
  }
  return text;
}

TEST_F(Macros, EachInstructionKnowsItsLineAndItsCalls) {
  scratch_file("inner.inc", "; a library\r\n.macro inner r\r\n  v_mov_b32 v[\\r], 1\r\n.endm\r\n");
  assembly::LoadOptions options = with_llvm("gfx900");
  options.include_dirs = {scratch_path("")};
  options.symbols["count"] = 2;
  const Program program = read(R"(.include "inner.inc"
.macro .outer a
  inner \a+1
  .if \a == 4
    .exitm
  .endif
  s_nop 7
.endm
  .outer 4
.rept count
  s_nop 1
.endr
  s_endpgm)",
                               options)
                              .program;
  ASSERT_EQ(outline(program), "v_mov_b32 s_nop s_nop s_endpgm");
  EXPECT_EQ(isa::name_of(program.code[0].operand(isa::Role::dst)), "v5");
  EXPECT_EQ(origin_of(program, 0), "inner.inc:3 <inner@3 <.outer@9");
  EXPECT_EQ(origin_of(program, 2), "k.s:11 <.rept@10");
  EXPECT_EQ(origin_of(program, 3), "k.s:13");
}

TEST_F(Macros, RawWordsAreInstructions) {
  const Program program = read(
                              "k:\n.long 0xbf840002\n.long 0xbe8000ff\n.long 0x1234, "
                              "0xbf800000\ns_nop 1\n.long 0xffffffff\n",
                              with_llvm("gfx900"))
                              .program;
  ASSERT_EQ(outline(program), "s_cbranch_scc0>2 s_mov_b32 s_nop s_nop ?");
  EXPECT_EQ(origin_of(program, 1), "k.s:3");
  EXPECT_EQ(origin_of(program, 2), "k.s:4");
}

TEST_F(Macros, MayMeasureTheirOwnCode) {
  const Program program =
      read("k: s_mov_b32 s0, 0x1234\n.rept (. - k) / 4\ns_nop 0\n.endr\ns_endpgm\n",
           with_llvm("gfx900"))
          .program;
  ASSERT_EQ(outline(program), "s_mov_b32 s_nop s_nop s_endpgm");
  EXPECT_EQ(origin_of(program, 2), "k.s:3 <.rept@2");
}

TEST_F(Macros, ErrorsNameTheUsersLine) {
  for (const auto& [text, expected] :
       std::initializer_list<std::pair<std::string, std::string_view>>{
           {".macro m\nv_frob v0\n.endm\n\nm\n",
            "k.s:5: error: invalid instruction, in `v_frob v0`"},
           {"s_nop 0\n.include \"absent.inc\"\n", "k.s:2: error: Could not find include file"},
           {"s_nop 0\n.if tile\n.endif\n", "--defsym"},
           {".macro m\ns_nop 0\nm\n.endm\nm\n", "k.s:5: error: macros cannot be nested"},
       }) {
    const std::string& source = text;
    EXPECT_TRUE(mentions(error_of([&] { read(source, with_llvm("gfx900")); }), expected));
  }
}

std::string kernel_for(std::string_view target, std::string_view name) {
  return object_of(
      cat(".type ", name, ",@function\n", name,
          ":\nloop: s_nop 0\ns_cbranch_scc1 loop\ns_endpgm\n.size ", name,
          ", 12\n.p2align 6\n.rodata\n.amdhsa_kernel ", name,
          "\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 4\n.end_amdhsa_kernel\n"),
      target);
}

std::string little_endian(uint64_t value, size_t bytes) {
  std::string text;
  for (size_t i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

std::string bundle_of(const std::vector<std::string>& objects) {
  constexpr std::string_view kId = "hipv4-amdgcn-amd-amdhsa--gfx";
  std::string header = "__CLANG_OFFLOAD_BUNDLE__" + little_endian(objects.size(), 8);
  const size_t start = header.size() + (objects.size() * (24 + kId.size()));
  std::string body;
  for (const std::string& object : objects) {
    header += cat(little_endian(start + body.size(), 8), little_endian(object.size(), 8),
                  little_endian(kId.size(), 8), kId);
    body += object;
  }
  return header + body;
}

// A zlib stream of one stored block, in a header of version 2.
std::string compressed(const std::string& bundle) {
  uint32_t sum = 1;
  uint32_t sum_of_sums = 0;
  for (const char byte : bundle) {
    sum = (sum + static_cast<uint8_t>(byte)) % 65521;
    sum_of_sums = (sum_of_sums + sum) % 65521;
  }
  const std::string stream =
      cat("\x78\x01\x01", little_endian(bundle.size(), 2), little_endian(~bundle.size(), 2), bundle,
          little_endian(__builtin_bswap32((sum_of_sums << 16U) | sum), 4));
  return cat("CCOB", little_endian(2, 4), little_endian(24 + stream.size(), 4),
             little_endian(bundle.size(), 4), little_endian(0, 8), stream);
}

std::string host_file(std::string_view section, const std::string& content) {
  return run_llvm(
      "llvm-mc", {"-triple=x86_64", "-filetype=obj", "-o", "-"},
      cat(".section ", section, "\n.incbin \"", scratch_file("content", content), "\"\n"));
}

std::string parts_of(const std::string& bytes, const assembly::LoadOptions& options) {
  const assembly::InputFile file(bytes, "lib", options);
  std::string text;
  for (size_t part = 0; part < file.parts().size(); ++part) {
    text += cat(file.parts()[part].name, '=', join(file.kernels(part), ","), ' ');
  }
  return text;
}

TEST_F(Binaries, ACodeObjectTellsAllAboutItself) {
  const std::string object = object_of(".type k,@function\nk: s_endpgm\n", "gfx900:xnack+");
  EXPECT_EQ(read(object, with_llvm()).program.target.name(), "gfx900:xnack+");

  const assembly::Input input = read(kernel_for("gfx1030", "k"), with_llvm());
  EXPECT_EQ(outline(input.program), "s_nop s_cbranch_scc1>0 s_endpgm");
  EXPECT_EQ(input.program.routines.at(0).name, "k");
  EXPECT_EQ(input.program.routines[0].wave_size, 32);
  EXPECT_EQ(input.program.places[2].address, 8U);
  EXPECT_EQ(input.program.places[2].line, 0U);
}

TEST_F(Binaries, AnOldCodeObjectHasItsChipInANoteAndAHeaderBeforeEachKernel) {
  std::string object = object_of(
      ".type k,@function\nk: .fill 256, 1, 1\ns_endpgm\n.section .note,\"a\",@note\n"
      ".long 4, 5, 1\n.asciz \"AMD\"\n.long 2, 1\n"
      ".long 4, 16, 3\n.asciz \"AMD\"\n.long 0, 8, 0, 3\n",
      "gfx803");
  constexpr char kKernelSymbol = 10;
  const size_t symbols = assembly::Elf(object).find_section(".symtab")->header.sh_offset;
  object[symbols + sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_info)] = kKernelSymbol;
  object[offsetof(Elf64_Ehdr, e_flags)] = 0;
  const Program program = read(object, with_llvm()).program;
  EXPECT_EQ(program.target.name(), "gfx803");
  EXPECT_EQ(outline(program), "s_endpgm");
}

TEST_F(Binaries, PaddingIsLeftOutButCodeWithNoSymbolIsNot) {
  const std::string object = object_of(
      "s_nop 0\n.type k,@function\nk: s_endpgm\n.size k, 4\n.p2align 4\ns_barrier\n", "gfx900");
  EXPECT_EQ(outline(read(object, with_llvm()).program), "s_endpgm s_barrier");
}

TEST_F(Binaries, DebugInformationGivesSourceLines) {
  const std::string object = object_of(
      ".file 1 \"/src\" \"k.hip\"\nk:\n.loc 1 7 3\ns_nop 0\ns_nop 0\n.loc 1 9 1\ns_endpgm\n",
      "gfx900");
  const Program program = read(object, with_llvm()).program;
  std::string lines;
  for (const Place& place : program.places) {
    const SourceLine& source = program.sources.at(place.source);
    lines += cat(source.file, ':', source.line, ':', source.column, ' ');
  }
  EXPECT_EQ(lines, "/src/k.hip:7:3 /src/k.hip:7:3 /src/k.hip:9:1 ");
}

TEST_F(Binaries, ContainersAreListedAndEachPartLoadsAlone) {
  const std::string first = kernel_for("gfx900:xnack-", "a");
  const std::string second = kernel_for("gfx906", "b");
  const std::string bundle = bundle_of({first, second});
  const std::string library =
      host_file(".hip_fatbin", bundle + std::string(9, '\0') + compressed(bundle_of({second})));
  constexpr std::string_view kBoth = "lib[0:gfx900:xnack-]=a lib[1:gfx906]=b ";
  EXPECT_EQ(parts_of(bundle, without_llvm()), kBoth);
  EXPECT_EQ(parts_of(compressed(bundle), with_llvm()), kBoth);
  EXPECT_EQ(parts_of(host_file(".rodata", "\177ELF" + first + second), without_llvm()), kBoth);
  const std::string archive = scratch_path("lib.a");
  const std::string name = "test";
  assembly::Tools(name, with_llvm())
      .run("llvm-ar",
           {"rcS", archive, scratch_file("a.o", host_file(".hip_fatbin", bundle_of({first}))),
            scratch_file("b.co", second)},
           "");
  EXPECT_EQ(parts_of(read_file(archive), without_llvm()), kBoth);
  EXPECT_EQ(parts_of(library, with_llvm("gfx906")), "lib[1:gfx906]=b lib[2:gfx906]=b ");
  EXPECT_EQ(assembly::InputFile(library, "lib", {}).load(2).program.routines.at(0).name, "b");

  EXPECT_TRUE(mentions(error_of([&] { read(bundle, with_llvm()); }), "choose one with --target"));
  EXPECT_THROW(read(bundle, with_llvm("gfx900:xnack+")), assembly::NothingSelected);
  EXPECT_THROW(read(host_file(".rodata", "__CLANG_OFFLOAD_BUNDLE__"), with_llvm()),
               assembly::NoCode);
}

TEST_F(Binaries, CutOffAndLyingFilesAreRefused) {
  const std::string object = kernel_for("gfx900", "k");
  std::mt19937 random(1);
  for (const std::string& whole : {object, bundle_of({object})}) {
    for (size_t size = 8; size < whole.size(); size += 7) {
      EXPECT_THROW(parts_of(whole.substr(0, size), without_llvm()), InputError) << size;
    }
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
      const std::string lying =
          std::string(whole).replace(random() % (whole.size() - 4), 4, 4, '\xff');
      refused += error_of([&] { parts_of(lying, without_llvm()); }) == "no error" ? 0 : 1;
    }
    EXPECT_GT(refused, 50);
  }
  const std::string bomb = compressed(bundle_of({object})).replace(12, 4, 4, '\xff');
  EXPECT_TRUE(mentions(error_of([&] { read(bomb, with_llvm()); }), "the limit is"));
}

TEST(Tools, OneThatMisbehavesIsReported) {
  assembly::LoadOptions options = with_llvm("gfx900");
  options.llvm_bin = scratch_path("bin");
  mkdir(options.llvm_bin.c_str(), S_IRWXU);
  for (const auto& [script, expected] :
       std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"echo \"'gfx900' is not a recognized processor\" >&2", "is too old"},
           {"echo 'LLVM ERROR: out of memory' >&2; exit 1", "memory limit"},
           {"kill -SEGV $$", "crashed with signal 11"},
           {"true", "printed nothing"},
       }) {
    chmod(scratch_file("bin/llvm-mc-17", cat("#!/bin/sh\n", script, '\n')).c_str(), S_IRWXU);
    EXPECT_TRUE(mentions(error_of([&] { read(".rept 2\ns_nop 0\n.endr\n", options); }), expected));
  }
}

TEST(Tools, OneThatHangsOrFloodsIsStopped) {
  const Caps caps{.seconds = 1, .memory = 1U << 30U, .output = 1U << 20U};
  EXPECT_EQ(run_process({"/bin/sleep", "60"}, "", caps).kind, Exit::Kind::out_of_time);
  EXPECT_EQ(run_process({"/usr/bin/yes"}, "", caps).kind, Exit::Kind::too_much_output);
  EXPECT_EQ(run_process({"/bin/cat"}, "echo", caps).output, "echo");
}

}  // namespace
}  // namespace wavesim::test
