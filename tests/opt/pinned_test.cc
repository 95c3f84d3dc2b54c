// What the reader has pinned stays as it is written, whatever rewrites the code around it.
#include <gtest/gtest.h>

#include "asm/program_builder.h"
#include "hazards/needless.h"
#include "hazards/table.h"
#include "tests/opt/harness.h"

namespace wavesim::test {
namespace {

Program with_pinned(const std::string& text, std::initializer_list<isa::Index> pinned) {
  Program program = assembly::assemble(text, isa::parse_target("gfx900"));
  for (const isa::Index at : pinned) program.places[at].pinned = true;
  return program;
}

TEST(Pinned, GetsNewPaddingBesideIt) {
  EXPECT_EQ(text_of(padded(
                with_pinned("ds_read_b32 v0, v1\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v2, v0\n", {1}))),
            "ds_read_b32 v0, v1\ns_waitcnt lgkmcnt(1)\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v0\n");
  EXPECT_EQ(
      text_of(padded(with_pinned("v_mov_b32 v0, 0\ns_nop 0\nv_mov_b32 v1, v0 row_shr:1\n", {1}))),
      "v_mov_b32 v0, 0\ns_nop 0\ns_nop 0\nv_mov_b32 v1, v0 row_shr:1\n");
}

TEST(Pinned, IsNotTrimmed) {
  const Program program = with_pinned("s_nop 1\ns_nop 2\ns_waitcnt 0\ns_endpgm\n", {1, 2});
  EditList edit_list(program);
  hazards::trim(edit_list, hazards::Rulebook(hazards::load_table("default"), program.target));
  EXPECT_EQ(text_of(edit_list.program()), "s_nop 2\ns_waitcnt 0\ns_endpgm\n");
}

TEST(Pinned, StopsOnlyTheRewritesThatWouldTouchIt) {
  const Program program = with_pinned("v_mov_b32 v0, 0\nv_mov_b32 v1, 0\ns_endpgm\n", {1});
  EXPECT_EQ(text_of(optimized(program, {}).program), "v_mov_b32 v1, 0\ns_endpgm\n");
}

TEST(Pinned, WaitMayHaveAnotherLimitSoNoMergeChangesItsCount) {
  const std::string text =
      "ds_read_b32 v2, v0\nds_read_b32 v3, v0 offset:4\ns_waitcnt lgkmcnt(0)\n";
  EXPECT_NE(text_of(optimized(with_pinned(text, {}), {}).program), text);
  EXPECT_EQ(text_of(optimized(with_pinned(text, {2}), {}).program), text);
}

TEST(PreloadEntry, KnowsNoValueFromTheCodeAboveIt) {
  const std::string text = "s_mov_b32 s2, 1\nv_add_u32 v1, s2, v0\nds_write_b32 v0, v1\ns_endpgm\n";
  Program program = with_pinned(text, {});
  EXPECT_NE(text_of(optimized(program, {}).program), text);
  program.routines[0].preload_entry = 1;
  EXPECT_EQ(text_of(optimized(program, {}).program), text);
}

}  // namespace
}  // namespace wavesim::test
