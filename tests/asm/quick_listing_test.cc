#include "asm/object/quick_listing.h"

#include <gtest/gtest.h>

#include "tests/asm/reading.h"

namespace wavesim::test {
namespace {

using QuickListing = WithLlvm;

std::optional<std::string> quick_listing_of(const std::string& object, std::string_view target) {
  const assembly::Elf elf(object);
  const std::string name = "test";
  return assembly::quick_listing(elf, elf.symbols(), isa::parse_target(target),
                                 assembly::Tools(name, with_llvm()));
}

std::string two_functions(std::string_view code) {
  return cat("s_nop 0\n.type a,@function\na:\n", code,
             "\ns_endpgm\n.zero 12\n.type b,@function\nb:\n", code, "\ns_branch -1\n");
}

// All that is read from a listing.
std::string contents_of(std::string listing, std::string_view target) {
  const Program program =
      read("k.o: file format elf64-amdgpu\n" + std::move(listing), without_llvm(target)).program;
  std::string text = outline(program);
  for (isa::Index at = 0; at < program.size(); ++at) {
    text += cat('\n', program.routine_of(at).name, ' ', program.places[at].address, ' ',
                int{program.code[at].size}, ' ', program.places[at].text);
  }
  return text;
}

TEST_F(QuickListing, ReadsAsTheWholeListingInEveryFormat) {
  constexpr std::string_view kEverywhere =
      "s_mov_b32 s0, 0x1234\ns_add_u32 s0, s1, 0x1234\ns_cmp_eq_u32 0x1234, s0\n"
      "s_movk_i32 s0, 0xff\ns_setreg_imm32_b32 hwreg(1), 0xff\ns_nop 0xff\n"
      "v_mov_b32 v0, v255\nv_mov_b32 v0, 0x1234\nv_mov_b32 v0, v1 row_shr:1\n"
      "v_fma_f32 v0, v1, v2, v3\nflat_load_dword v0, v[2:3]\ns_load_dword s0, s[2:3], 0\n"
      "buffer_load_dword v0, off, s[0:3], s4\n";
  constexpr std::string_view kRdna =
      "v_fmamk_f32 v0, v1, 0x1234, v2\nv_fmaak_f32 v0, v1, v2, 0x1234\n"
      "v_fmamk_f16 v0, v1, 0x1234, v2\nv_fmaak_f16 v0, v1, v2, 0x1234\n"
      "v_fma_f32 v0, v1, v2, 0x1234\nv_pk_add_f16 v0, 0x1234, v1\n"
      "v_mov_b32 v0, v1 dpp8:[0,1,2,3,4,5,6,7]\n"
      "image_sample v0, [v1, v3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D\n";
  constexpr std::string_view kDual =
      "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, 0x1234\n"
      "v_dual_fmaak_f32 v0, v1, v2, 0x1234 :: v_dual_mov_b32 v1, v2\n"
      "v_dual_mov_b32 v0, v1 :: v_dual_fmamk_f32 v1, v2, 0x1234, v3\n"
      "v_fma_f32 v0, v1, v2, v3 row_shr:1\n";
  for (const auto& [target, own] : std::initializer_list<std::pair<std::string_view, std::string>>{
           {"gfx803",
            "v_madmk_f32 v0, v1, 0x1234, v2\nv_madak_f32 v0, v1, v2, 0x1234\n"
            "v_madak_f16 v0, v1, v2, 0x1234\nv_mov_b32 v0, v1 dst_sel:BYTE_0\n"
            "v_interp_p1_f32 v0, v1, attr0.x"},
           {"gfx950",
            "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[0:3], v20, v21"},
           {"gfx1010",
            cat(kRdna, "v_madak_f32 v0, v1, v2, 0x1234\n", "v_interp_p1_f32 v0, v1, attr0.x")},
           {"gfx1100", cat(kRdna, kDual, "lds_direct_load v0")},
           {"gfx1200", cat(kRdna, kDual, "s_fmaak_f32 s0, s1, s2, 0x1234\n",
                           "image_load v0, v1, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D")},
       }) {
    const std::string object = object_of(two_functions(cat(kEverywhere, own)), target);
    EXPECT_EQ(contents_of(quick_listing_of(object, target).value_or(""), target),
              contents_of(run_llvm("llvm-objdump", {"-d", "-"}, object), target));
  }
}

TEST_F(QuickListing, IsNotGivenWhereItCouldDiffer) {
  for (const std::string_view code :
       {".long 0xffffffff", ".ifndef label\nlabel:\n.endif", ".byte 1"}) {
    const std::string object = object_of(two_functions(code), "gfx900");
    EXPECT_FALSE(quick_listing_of(object, "gfx900")) << code;
  }
}

}  // namespace
}  // namespace wavesim::test
