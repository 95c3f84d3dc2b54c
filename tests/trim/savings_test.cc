#include <gtest/gtest.h>

#include "api/check/cycles_saved.h"
#include "asm/program_builder.h"
#include "hazards/table.h"

namespace wavesim::test {
namespace {

TEST(Savings, LeaveOutWhatTheEndOfTheWaveWaitsFor) {
  const Program program = assembly::assemble(
      "global_load_dword v2, v[0:1], off\ns_waitcnt vmcnt(0)\nv_mov_b32 v3, 0\ns_endpgm\n",
      isa::parse_target("gfx942"));
  const std::vector<hazards::Needless> needless = hazards::find_needless(
      program, hazards::Rulebook(hazards::load_table("default"), program.target));
  ASSERT_EQ(needless.size(), 1U);
  const int64_t saved = api::cycles_saved(program, needless)[0].value_or(0);
  EXPECT_GT(saved, 0);
  EXPECT_LT(saved, 20);
}

}  // namespace
}  // namespace wavesim::test
