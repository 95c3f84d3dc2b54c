// Where jumps go, and which registers relative moves use.
#include <gtest/gtest.h>

#include "asm/program_builder.h"

namespace wavesim {
namespace {

Program assembled(const std::string& text) {
  return assembly::assemble(text, isa::parse_target("gfx803"));
}

// s4 is written just above its only read, but the first jump lands between the two.
TEST(IndirectJumps, FollowARegisterIntoTheMiddleOfStraightCode) {
  const Program program = assembled(
      "s_mov_b32 s4, 16\ns_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 12\ns_setpc_b64 s[0:1]\n"
      "s_mov_b32 s4, 12\n"
      "s_getpc_b64 s[2:3]\ns_add_u32 s2, s4, s2\ns_setpc_b64 s[2:3]\n"
      "s_endpgm\ns_endpgm\ns_endpgm\n");
  std::vector<std::pair<isa::Index, isa::Index>> edges;
  edges.reserve(program.jumps.size());
  for (const Jump& jump : program.jumps) edges.emplace_back(jump.from, jump.to);
  EXPECT_EQ(edges, (decltype(edges){{3, 5}, {7, 9}, {7, 10}}));
  EXPECT_TRUE(program.gaps.empty());
}

TEST(RelativeMoves, UseAnIndexThatIsComputedFromConstants) {
  const Program program =
      assembled("s_mov_b32 s0, 3\ns_lshl_b32 m0, s0, 1\nv_movrels_b32 v0, v10\ns_endpgm\n");
  EXPECT_TRUE(program.gaps.empty());
  EXPECT_TRUE(program.code[2].reads({isa::reg::kVgpr0 + 16, 1}));
}

TEST(RelativeMoves, KnowNothingOfTheWaveAtTheStart) {
  for (const std::string index : {"s_bcnt0_i32_b64 m0, exec", "s_getreg_b32 m0, hwreg(1, 4, 2)"}) {
    EXPECT_EQ(assembled(index + "\nv_movrels_b32 v0, v10\ns_endpgm\n").gaps.size(), 1U) << index;
  }
}

}  // namespace
}  // namespace wavesim
