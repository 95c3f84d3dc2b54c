// The same inputs through every command that reads a program.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.h"
#include "cli/finding_json.h"
#include "isa/text.h"
#include "tests/cli/support.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

using cli::Json;
using isa::cat;

struct Pair {
  std::string path;  // Less ".bad.s" or ".ok.s".
  std::string target;
  bool needless = false;
};

std::vector<Pair> all_pairs() {
  const std::string folder = "tests/cases/reports/";
  const std::string index = read_file(folder + "index.tsv");
  std::vector<Pair> pairs;
  for (const std::string_view row : isa::split(index, '\n')) {
    const std::vector<std::string_view> cells = isa::split(row, '\t');
    if (cells[0] == "case") continue;
    pairs.push_back({cat(folder, cells[0]), std::string(cells[1]), cells[2] == "needless"});
  }
  EXPECT_GT(pairs.size(), 30U);
  return pairs;
}

std::vector<std::string> reading_commands() {
  std::vector<std::string> names;
  for (const cli::Command& command : cli::all_commands()) {
    if (command.name != "rules") names.emplace_back(command.name);
  }
  EXPECT_GE(names.size(), 4U);
  return names;
}

int marked_line(const std::string& path) {
  const std::string text = read_file(path);
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find("; <- ")), '\n'));
}

// The lines of the notes, or else of the errors and warnings.
std::set<int> reported_lines(std::vector<std::string> words, bool notes = false) {
  words.emplace_back("--format=json");
  const Outcome outcome = invoke(words);
  EXPECT_LT(outcome.status, 2) << outcome.err;
  std::set<int> lines;
  if (outcome.out.empty()) return lines;
  const Json report = Json::parse(outcome.out);
  for (const Json& finding : report["findings"]) {
    if ((finding["severity"] == "note") == notes)
      lines.insert(finding["consumer"]["line"].get<int>());
  }
  return lines;
}

TEST(Reports, BothEnginesFlagTheMarkedLineAndPassTheCure) {
  for (const Pair& pair : all_pairs()) {
    for (const char* command : {"check", "run"}) {
      SCOPED_TRACE(cat(command, ' ', pair.path));
      const std::string bad = pair.path + ".bad.s";
      const std::set<int> lines = reported_lines({command, bad, "--target", pair.target});
      EXPECT_TRUE(pair.needless ? lines.empty() : lines.contains(marked_line(bad)));
      EXPECT_TRUE(reported_lines({command, pair.path + ".ok.s", "--target", pair.target}).empty());
    }
  }
}

TEST(Reports, NeedlessPaddingIsNotedOnTheMarkedLineAlone) {
  for (const Pair& pair : all_pairs()) {
    if (!pair.needless) continue;
    SCOPED_TRACE(pair.path);
    const auto notes = [&](const std::string& path) {
      return reported_lines({"check", path, "--target", pair.target, "--needless"}, true);
    };
    EXPECT_EQ(notes(pair.path + ".bad.s"), std::set{marked_line(pair.path + ".bad.s")});
    EXPECT_TRUE(notes(pair.path + ".ok.s").empty());
  }
}

TEST(BadInput, NeverPassesAndNamesItsPlace) {
  const auto on_line_2 = [](std::string_view line) { return cat("  s_nop 0\n  ", line, kEnd); };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {on_line_2("v_frobnicate_b32 v0, v1"), "bad.s:2"},
      {on_line_2("v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"), "bad.s:2"},
      {on_line_2("v_mov_b32 v256, 0"), "bad.s:2"},
      {on_line_2("s_mov_b32 s200, 0"), "bad.s:2"},
      {on_line_2("s_mov_b64 s[5:4], 0"), "bad.s:2"},
      {on_line_2("v_add_f32 v0"), "bad.s:2"},
      {on_line_2("s_branch nowhere"), "bad.s:2"},
      {"", "bad.s"},
      {"\n; only a comment\n", "bad.s"},
      {"It was a dark and stormy night.\nNothing compiled.\n", "bad.s"},
      {std::string("\x7f"
                   "ELF\x02\x01\x00\x00",
                   8),
       "bad.s"},
  };
  for (const auto& [text, place] : cases) {
    const std::string path = scratch_file("bad.s", text);
    for (const std::string& command : reading_commands()) {
      SCOPED_TRACE(cat(command, " on ", text));
      const Outcome outcome = invoke({command, path, "--target=gfx900"});
      EXPECT_TRUE(outcome.status == 2 || outcome.status == 3) << outcome.status;
      EXPECT_TRUE(has(outcome.out + outcome.err, place));
    }
  }
}

TEST(BadInput, AnUnsupportedChipIsRefused) {
  const std::string path = scratch_file("new.s", "  s_endpgm\n");
  for (const std::string& command : reading_commands()) {
    const Outcome outcome = invoke({command, path, "--target=gfx1250"});
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_TRUE(has(outcome.err, "not supported"));
  }
}

}  // namespace
}  // namespace wavesim::test
