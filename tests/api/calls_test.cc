// The calls behind the commands, used without the command line.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "api/check.h"
#include "api/fix.h"
#include "api/opt.h"
#include "api/rules.h"
#include "api/run.h"
#include "api/verify.h"
#include "support/read_file.h"

namespace wavesim::api {
namespace {

const InputOptions kVega{.target = "gfx900"};

// On gfx900, five wait states are due between these two lines.
const std::string kProducer = "  v_readfirstlane_b32 s4, v0\n";
const std::string kConsumer = "  buffer_load_dword v1, v2, s[8:11], s4 offen\n";
const std::string kEnd = "  s_endpgm\n";
const std::string kHazard = kProducer + kConsumer + kEnd;
const std::string kSafe = kProducer + "  s_nop 4\n" + kConsumer + kEnd;

std::string scratch_file(const std::string& name, const std::string& content) {
  const std::filesystem::path path = testing::TempDir() + name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << content;
  return path;
}

TEST(Check, ABaselineLeavesOnlyNewFindings) {
  scratch_file("sweep/a.s", kHazard);
  scratch_file("sweep/b.s", kSafe);
  const std::vector<Source> folder = {{testing::TempDir() + "sweep"}};
  const std::string baseline = testing::TempDir() + "known.json";
  EXPECT_EQ(check(folder, {.input = kVega}).summary.status(), Status::hazard);
  EXPECT_TRUE(check(folder, {.input = kVega, .write_baseline = baseline}).wrote_baseline);

  const std::string added = scratch_file("sweep/c.s", kHazard);
  const CheckResult result = check(folder, {.input = kVega, .baseline = baseline, .jobs = 2});
  EXPECT_EQ(result.summary.known, 1);
  ASSERT_EQ(result.programs.size(), 3U);
  EXPECT_EQ(result.programs[0].status(), Status::clean);
  ASSERT_EQ(result.programs[2].diagnostics.size(), 1U);
  EXPECT_EQ(result.programs[2].diagnostics[0].consumer.file, added);
  EXPECT_EQ(result.programs[2].diagnostics[0].consumer.line, 2U);
}

TEST(Check, StreamsInOrderUntilToldToStop) {
  std::vector<std::string> seen;
  CheckOptions options{.input = kVega, .write_baseline = testing::TempDir() + "partial.json"};
  options.on_program = [&](const ProgramResult& program, const CheckSummary& so_far, double) {
    seen.push_back(program.path);
    return so_far.programs < 2;
  };
  const CheckResult result = check({{"one", kSafe}, {"two", kSafe}, {"three", kHazard}}, options);
  EXPECT_EQ(seen, (std::vector<std::string>{"one", "two"}));
  EXPECT_TRUE(result.programs.empty());
  EXPECT_FALSE(std::filesystem::exists(*options.write_baseline));
  EXPECT_EQ(result.summary.status(), Status::incomplete);
}

TEST(Check, WhatWasNotReadIsNeverClean) {
  const CheckResult result = check({{"no/such.s"}, {"safe", kSafe}}, {.input = kVega});
  EXPECT_EQ(result.programs.at(0).status(), Status::bad_input);
  EXPECT_EQ(result.summary.status(), Status::bad_input);
  EXPECT_THROW(check({{"safe", kSafe}}, {.input = {.target = "gfx900", .kernels = {"other"}}}),
               NothingChecked);
  EXPECT_THROW(check({{"safe", kSafe}}, {.input = kVega, .shard = {0, 0}}), InputError);
}

TEST(Fix, WritesOnlyWhereAsked) {
  const std::string path = scratch_file("fix.s", kHazard);
  const FixResult result = fix({path}, {.input = kVega});
  EXPECT_EQ(result.text, kSafe);
  EXPECT_EQ(result.added, 1);
  EXPECT_THROW(fix({path}, {.input = kVega, .rewrite = {.output = path, .diff = true}}),
               InputError);
  EXPECT_THROW(fix({path, kHazard}, {.input = kVega, .rewrite = {.in_place = true}}), InputError);
  EXPECT_EQ(read_file(path), kHazard);
  fix({path}, {.input = kVega, .rewrite = {.in_place = true}});
  EXPECT_EQ(read_file(path), kSafe);
}

TEST(Optimize, ReturnsTheTextAndEachRewrite) {
  const std::string live = "  v_mov_b32 v1, v3\n  global_store_dword v[4:5], v1, off\n" + kEnd;
  const OptResult result =
      optimize({"k.s", "  v_mov_b32 v1, v2\n" + live}, {.input = kVega, .passes = {"dead-code"}});
  EXPECT_EQ(result.text, live);
  ASSERT_EQ(result.report.rewrites.size(), 1U);
  EXPECT_EQ(result.report.rewrites[0].pass, "dead-code");
  EXPECT_EQ(result.status(), Status::clean);
}

TEST(Run, ReplaysTheTraceThatItSaved) {
  const RunResult first = run({"k.s", kHazard}, {.input = kVega, .waves = 1, .trace = true});
  const Source trace{scratch_file("k.trace", first.trace.value())};
  const RunResult replay = run(trace, {.listing = true, .timeline = {{.skip = 1, .rows = 1}}});
  EXPECT_EQ(replay.summary.cycles, first.summary.cycles);
  ASSERT_EQ(replay.summary.waves.size(), 4U);
  EXPECT_EQ(replay.status(), Status::hazard);
  EXPECT_EQ(replay.hazards_at(1).size(), 1U);
  EXPECT_EQ(replay.listing.value().lines.at(1).hits, 4);
  EXPECT_EQ(replay.timeline.value().issues.at(0).at, 1U);
  EXPECT_EQ(replay.timeline.value().omitted, 1);
  EXPECT_THROW(run(trace, {.iterations = 2}), InputError);
}

TEST(Run, WritesResultsIntoTheCallersBuffer) {
  const Source source{"k.s", R"(
    k: s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v0, s[4:5]
    s_endpgm
    .amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 6
    .end_amdhsa_kernel)"};
  std::vector<int> ids(64);
  const LaunchOptions launch{.arguments = {Argument::borrowing(std::span(ids))}};
  const RunResult result =
      run(source, {.input = kVega, .execution = {.launch = launch, .results = {0}}});
  EXPECT_TRUE(result.execution.value().has_results);
  EXPECT_EQ(ids[63], 63);
}

TEST(Run, RefusesNumbersOutOfRange) {
  EXPECT_THROW(run({"k.s", kSafe}, {.input = kVega, .iterations = 0}), InputError);
  EXPECT_THROW(run({"k.s", kSafe}, {.input = kVega, .waves = 1000}), InputError);
  EXPECT_THROW(run({"k.s", kSafe}, {.input = kVega, .machine = {.lds_latency = -1}}), InputError);
}

TEST(Verify, FindsWhatATableLeavesOut) {
  const Source source{"k.s", kHazard};
  const ProgramVerification whole = verify_program(source, {.input = kVega});
  ASSERT_EQ(whole.cross_check.before.size(), 1U);
  EXPECT_TRUE(whole.cross_check.before[0].table && whole.cross_check.before[0].simulator);
  EXPECT_EQ(whole.status(), Status::clean);

  hazards::Table table = list_rules().table;
  std::erase_if(table.rules, [&](const hazards::Rule& rule) {
    return rule.id == whole.before.diagnostics[0].finding.rule;
  });
  const VerifyOptions options{.input = kVega, .rules = scratch_file("less.json", to_json(table))};
  EXPECT_EQ(verify_program(source, options).status(), Status::hazard);
  EXPECT_FALSE(compare_rules("default", options.rules).only_first.rules.empty());

  const auto result = verify_table(options);
  EXPECT_EQ(result->status(), Status::hazard);
  const std::vector<verify::Cell>& cells = result->matrix->cells();
  const auto unsafe = std::ranges::find(cells, verify::Verdict::unsafe, &verify::Cell::verdict);
  ASSERT_NE(unsafe, cells.end());
  const Source probe{"probe.s", result->reproducer(*unsafe).program};
  EXPECT_EQ(run(probe, {.input = kVega}).status(), Status::hazard);
}

}  // namespace
}  // namespace wavesim::api
