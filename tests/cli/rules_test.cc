#include "tests/cli/support.h"

namespace wavesim::test {
namespace {

std::string printed_for(const std::string& target) {
  return invoke({"rules", "--rules=llvm", "--target", target, "--format=json"}).out;
}

TEST(Rules, AnExcerptServesOnlyTheChipsWhoseRowsItHas) {
  const std::string table = scratch_file("excerpt.json", printed_for("gfx900"));
  const std::string code = scratch_file("excerpt.s", "s_endpgm\n");
  EXPECT_EQ(invoke({"check", code, "--rules", table, "--target=gfx906"}).status, 0);
  const Outcome other = invoke({"check", code, "--rules", table, "--target=gfx950"});
  EXPECT_EQ(other.status, 2);
  EXPECT_TRUE(has(other.err, "excerpt.json: error: this table has only the rows for gfx900"));
}

TEST(Rules, ARuleAnswersToItsUpstreamName) {
  for (const auto& [name, id] : {std::pair("VALUTransUse", "trans-use"),
                                 std::pair("fixVcmpxPermlaneHazards", "cmpx-permlane"),
                                 std::pair("SMEMtoVectorWrite", "smem-sgpr-overwritten"),
                                 std::pair("lds-branch-vmem-war-hazard", "lds-branch-vmem")}) {
    EXPECT_EQ(invoke({"rules", name}).out, invoke({"rules", id}).out);
    EXPECT_TRUE(invoke({"rules", name}).out.starts_with(id)) << name;
  }
  const std::string both = invoke({"rules", "checkDPPHazards"}).out;
  EXPECT_TRUE(has(both, "valu-vgpr-dpp") && has(both, "valu-exec-dpp"));
  EXPECT_EQ(invoke({"rules", "Hazard"}).status, 2);
}

TEST(Rules, ADiffShowsAChangeOfSeverityAndNamesTheFile) {
  std::string text = printed_for("gfx942");
  constexpr std::string_view kError = "\"error\"";
  text.replace(text.find(kError), kError.size(), "\"warning\"");
  const std::string table = scratch_file("lenient.json", text);
  const Outcome diff = invoke({"rules", "--diff", table, "llvm", "--target=gfx942"});
  EXPECT_TRUE(has(diff.out, "lenient.json (warning)"));
  EXPECT_TRUE(has(diff.out, "lenient.json', 1 only in 'llvm'"));
}

}  // namespace
}  // namespace wavesim::test
