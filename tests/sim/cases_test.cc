// Machine descriptions as files, and the simulator against other witnesses.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "asm/load.h"
#include "asm/program_builder.h"
#include "sim/scoreboard/explorer.h"
#include "support/text.h"
#include "tests/support/shared.h"

namespace wavesim::sim {
namespace {

using Json = nlohmann::json;

TEST(MachineFile, EveryBuiltInMachineIsValidAndReadsBack) {
  std::set<isa::Family> seen;
  for (const isa::Chip& chip : isa::all_chips()) {
    if (!seen.insert(chip.family).second) continue;
    const isa::Target target = isa::parse_target(chip.name);
    const std::string text = write_machine(built_in_machine(target));
    EXPECT_EQ(write_machine(read_machine(text, "m.json", target)), text) << chip.name;
  }
}

TEST(MachineFile, ItsParametersDecide) {
  const isa::Target target = isa::parse_target("gfx900");
  const Machine machine = read_machine(
      "\xEF\xBB\xBF"
      R"({"schema": 1, "paths": [], "interlocks": [],
      "ports": [{"name": "in", "instructions": "salu", "operands": "reads", "first": 1},
                {"name": "out", "instructions": "salu", "operands": "writes", "last": 9}]})",
      "m.json", target);
  const auto findings =
      explore(assembly::assemble("s_mov_b32 s0, 0\ns_mov_b32 s1, s0", target), machine).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].rule, "out/in");
  EXPECT_EQ(findings[0].required, 7);
}

TEST(MachineFile, AWrongFieldGetsAMessageThatNamesTheRow) {
  const std::string head = R"({"schema": 1, )";
  const std::pair<std::string, std::string_view> cases[] = {
      {"{\n\n]", "m.json:3: error: this is not valid JSON"},
      {"", "not valid JSON"},
      {"[]", "must be a JSON object"},
      {R"({"schema": 2})", "\"schema\": 1"},
      {head + R"("target": "gfx1100"})", "describes gfx1100"},
      {head + R"("port": []})", "`port` is no field"},
      {head + R"("ports": [{"name": "p", "frist": 1}]})", "row `p`: `frist` is no field"},
      {head + R"("ports": [{"name": "p", "last": "P-1"}]})", "row `p`: `last` must be"},
      {head + R"("ports": [{"name": "p", "last": -1}]})", "row `p`: `last` must be"},
      {head + R"("ports": [{"last": 1}]})", "row 1: `name` is missing"},
      {head + R"("ports": [{"name": "p", "instructions": "valu", "operands": "reads",
                            "fitted_to": "q*"}]})",
       "row `p`: `fitted_to` names no port: `q*`"},
      {head + R"("timing": {"figures": {"simds": {"value": 4, "sorce": ""}}}})",
       "`simds` has no field `sorce`"},
      {head + R"("timing": {"figure": {}}})", "unknown field `figure`"},
      {head + R"("queues": [{"name": "q", "done": [{"countr": "vmcnt"}]}]})",
       "`countr` is no field"},
      {head + R"("queues": [{"name": "q", "exposes": [{"address": "near"}]}]})",
       R"(`address` must be "any", "same" or "lds")"},
      {head + R"("errata": [{"name": "e", "instructions": "vlau"}]})", "row `e`: "},
      {head + R"("paths": [{"name": "x", "from": "a", "to": "b", "time": 1}]})",
       "row `x`: there is no port `a`"},
      {head + R"("queues": [{"name": "q", "done": [{"counter": "kmcnt"}]}]})",
       "row `q`: `done` names a counter"},
      {head + R"("errata": [{"name": "e", "exposes": [{"instructions": "any", "opens": "f"}]}]})",
       "row `e`: `opens`"},
  };
  for (const auto& [text, message] : cases) {
    try {
      read_machine(text, "m.json", isa::parse_target("gfx900"));
      ADD_FAILURE() << "took " << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string_view(error.what()).find(message), std::string_view::npos)
          << error.what();
    }
  }
}

TEST(MachineFile, OneFromTheFirstReleaseLoadsAndDecides) {
  const isa::Target target = isa::parse_target("gfx942");
  const Machine machine =
      read_machine(test::read_file("tests/sim/first_release_gfx942.json"), "m.json", target);
  // That release padded after every packed instruction.
  const Program program = assembly::assemble("v_pk_add_f16 v0, v1, v2\nv_mov_b32 v3, v0", target);
  EXPECT_EQ(explore(program, machine).findings.size(), 1U);
  EXPECT_EQ(explore(program, built_in_machine(target)).findings.size(), 0U);
}

// The severity of each line that has a finding, and the line marked as the hazard.
struct CaseResult {
  std::map<int64_t, Severity> flagged;
  std::set<int64_t> marked;

  explicit CaseResult(const std::string& path) {
    const std::string text = test::read_file(path);
    if (const size_t mark = text.find("; <- hazard"); mark != std::string::npos) {
      marked.insert(1 + std::ranges::count(text.substr(0, mark), '\n'));
    }
    constexpr std::string_view kTag = "; target: ";
    const size_t name = text.find(kTag) + kTag.size();
    const isa::Target target = isa::parse_target(text.substr(name, text.find('\n', name) - name));
    const Program program = assembly::load_text(text, path, {.target = target}).program;
    for (const Finding& finding : explore(program, built_in_machine(target)).findings) {
      Severity& worst = flagged[program.places[finding.consumer].line];
      worst = std::max(worst, finding.severity);
    }
  }

  bool flags_the_marked_line() const {
    return std::ranges::equal(flagged, marked, {}, [](const auto& line) { return line.first; });
  }
};

TEST(BugReports, TheMarkedLineIsFlaggedAndTheCureIsClean) {
  const std::string index = test::read_file("tests/cases/reports/index.tsv");
  const std::vector<std::string_view> rows = split(index, '\n');
  ASSERT_GT(rows.size(), 30U);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    for (const std::string_view form : {".bad.s", ".ok.s"}) {
      const std::string path = cat("tests/cases/reports/", split(row, '\t')[0], form);
      EXPECT_TRUE(CaseResult(path).flags_the_marked_line()) << path;
    }
  }
}

TEST(RuleCases, TheMarkedLineGetsTheSeverityThatIsDue) {
  const std::string index = test::read_file("tests/cases/rules/index.tsv");
  const std::vector<std::string_view> rows = split(index, '\n');
  ASSERT_GT(rows.size(), 40U);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> fields = split(row, '\t');
    const std::string path = cat("tests/cases/rules/", fields[0]);
    CaseResult bad(path + ".bad.s");
    ASSERT_EQ(bad.marked.size(), 1U) << path;
    EXPECT_EQ(isa::name_of(bad.flagged[*bad.marked.begin()]), fields[1]) << path;
    EXPECT_TRUE(CaseResult(path + ".ok.s").flagged.empty()) << path;
  }
  EXPECT_TRUE(CaseResult("tests/cases/rules/packed_high.ok.s").flagged.empty());
  for (const std::string_view name : {"accumulator_already_replaced", "flat_without_lgkmcnt"}) {
    for (const auto& [line, severity] : CaseResult(cat("tests/cases/rules/", name, ".s")).flagged) {
      EXPECT_NE(severity, Severity::error) << name << ':' << line;
    }
  }
}

// Where llc pads too little by its own tables, by a measurement, or by all other sources.
const std::set<std::string, std::less<>> kUnderPadded = {
    "corners/diamond_two_arms",
    "corners/distance19",
    "corners/nop18_counts_19",
    "corners/nearer_mfma_hides_older",
    "corners/long_smem_clause",
    "pairs/store_soffset_valu.gap0",
    "pairs/vskip_valu.gap0",
    "pairs/vskip_valu.gap1",
    "inserted-wait-states/vmem_gt_8dw_store~legal"};

class LlcCases {
 public:
  void read(const std::string& path, Scope scope) {
    const std::string text = test::read_file(path);
    for (const std::string_view line : split(text, '\n')) judge(Json::parse(line), scope);
  }

  void expect_agreement(double share) const {
    ASSERT_EQ(groups_.size(), 3U);
    for (const auto& [group, score] : groups_) {
      std::cout << group << ": llc's verdict on " << score.agreed << " of " << score.cases << '\n';
      EXPECT_GE(score.agreed, share * score.cases) << group;
    }
  }

 private:
  struct Score {
    int cases = 0;
    int agreed = 0;
  };

  void judge(const Json& one, Scope scope) {
    const std::string name = one["name"];
    const auto has = [&](const char* feature) {
      return std::ranges::count(one["features"], Json(feature)) != 0;
    };
    isa::Target target = isa::parse_target(one["target"].get<std::string>());
    target.wave_size = has("wave32") ? 32 : 64;
    if (has("xnack-")) target.xnack = isa::Xnack::off;
    if (!explorers_.contains(target.chip))
      explorers_.emplace(target.chip, built_in_machine(target));

    const auto findings_in = [&](const char* form) {
      const Program program = assembly::assemble(
          join(one[form], "\n"), target, one.contains("cc") ? Entry::kernel : Entry::function);
      return explorers_.at(target.chip).explore(program, {.scope = scope}).findings;
    };
    Score& score = groups_[target.is_rdna() ? "RDNA" : target.is_cdna() ? "CDNA" : "GCN"];
    ++score.cases;
    score.agreed += findings_in("before").empty() == (one["before"] == one["after"]) ? 1 : 0;
    if (kUnderPadded.contains(name)) return;
    for (const Finding& finding : findings_in("after")) {
      EXPECT_NE(finding.severity, Severity::error)
          << name << ' ' << target.name() << ' ' << finding.rule;
    }
  }

  std::map<const isa::Chip*, Explorer> explorers_;
  std::map<std::string, Score> groups_;
};

constexpr Scope kSpacing = {.counters = false};

TEST(Llc, OwnCasesGetItsVerdict) {
  LlcCases cases;
  cases.read("tests/cases/pairs.jsonl", kSpacing);
  cases.read("tests/cases/corners.jsonl", kSpacing);
  cases.expect_agreement(0.85);
}

TEST(Llc, ItsSuitesGetItsVerdict) {
  const auto folder = test::shared_path("data/llvm-cases");
  if (!folder) GTEST_SKIP() << "LLVM's cases are not at hand";
  LlcCases spacing;
  spacing.read(*folder + "/suite.jsonl", kSpacing);
  spacing.read(*folder + "/suite-other-targets.jsonl", kSpacing);
  spacing.expect_agreement(0.9);
  LlcCases counters;
  counters.read(*folder + "/suite-counters.jsonl", {.spacing = false});
  counters.expect_agreement(0.9);
}

}  // namespace
}  // namespace wavesim::sim
