// The tables against the padding of llc 22. Each test prints its figures and every difference.
#include <gtest/gtest.h>

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "asm/program_builder.h"
#include "hazards/checker.h"
#include "hazards/inserter.h"
#include "hazards/table.h"
#include "support/text.h"
#include "tests/support/shared.h"

namespace wavesim::hazards {
namespace {

using isa::Class;

constexpr Scope kSpacing = {.counters = false};
constexpr Scope kCounters = {.spacing = false};

struct Case {
  std::string name;
  Program before;
  Program after;
};

std::vector<Case> read_cases(const std::string& path) {
  std::vector<Case> cases;
  const std::string text = test::read_file(path);
  for (const std::string_view line : split(text, '\n')) {
    const auto json = nlohmann::json::parse(line);
    const std::string chip = json["target"];
    isa::Target target = isa::parse_target(chip + ":" + json["features"][0].get<std::string>());
    target.wave_size = json["features"][1] == "wave64" ? 64 : 32;
    const Entry entry = json.contains("cc") ? Entry::kernel : Entry::function;
    const auto program = [&](const char* key) {
      return assembly::assemble(join(json[key].get<std::vector<std::string>>(), "\n"), target,
                                entry);
    };
    cases.push_back({json["name"], program("before"), program("after")});
  }
  return cases;
}

const Rulebook& rulebook(const std::string& table, const isa::Target& target) {
  static std::map<std::string, Rulebook> known;
  const std::string key = table + target.name();
  if (!known.contains(key)) known.emplace(key, Rulebook(load_table(table), target));
  return known.at(key);
}

// The wait states of all nops, and which other kinds of remedy there are how often.
std::string padding_of(const Program& program) {
  int wait_states = 0;
  std::map<std::string_view, int> others;
  for (const isa::Instruction& instruction : program.code) {
    if (instruction.is(Class::nop)) {
      wait_states += instruction.wait_states;
    } else if (!instruction.is(Class::depctr)) {
      ++others[isa::name_of(instruction.opcode)];
    }
    for (const isa::Counter counter : isa::kDependencyCounters) {
      if (instruction.is(Class::depctr) && instruction.waits.has(counter)) {
        ++others[name_of(counter, program.target.family())];
      }
    }
  }
  std::string text = cat(wait_states);
  for (const auto& [name, count] : others) text += cat(' ', name, '*', count);
  return text;
}

std::string text_of(const Program& program) {
  std::string text;
  for (const Place& place : program.places) text += cat(place.text, " | ");
  return text;
}

std::string group_of(const isa::Target& target) {
  return target.is_rdna() ? "RDNA" : target.is_cdna() ? "CDNA" : "gfx6 to gfx906";
}

void expect_agreement(const std::vector<std::string>& paths, double least_share) {
  std::map<std::string, std::pair<int, int>> agreeing_and_all;
  for (const std::string& path : paths) {
    for (const Case& each : read_cases(path)) {
      EditList edit_list(each.before);
      const bool is_cured = pad(edit_list, rulebook("llvm", each.before.target), kSpacing).empty();
      const bool agrees = is_cured && padding_of(edit_list.program()) == padding_of(each.after);
      auto& [agreeing, all] = agreeing_and_all[group_of(each.before.target)];
      agreeing += agrees ? 1 : 0;
      ++all;
      if (agrees) continue;
      std::cout << "differs: " << each.name << ' ' << each.before.target.name() << " wave"
                << each.before.target.wave_size << "\n  llc:     " << text_of(each.after)
                << "\n  wavesim: " << text_of(edit_list.program()) << '\n';
    }
  }
  ASSERT_EQ(agreeing_and_all.size(), 3);
  for (const auto& [group, counts] : agreeing_and_all) {
    std::cout << group << ": " << counts.first << " of " << counts.second << " agree\n";
    EXPECT_GE(counts.first, least_share * counts.second) << group;
  }
}

TEST(Llc, PadsThePairsAlike) { expect_agreement({"tests/cases/pairs.jsonl"}, 0.99); }

TEST(Llc, PadsLlvmsOwnTestsAlike) {
  const auto suite = test::shared_path("data/llvm-cases/suite.jsonl");
  const auto others = test::shared_path("data/llvm-cases/suite-other-targets.jsonl");
  if (!suite || !others) GTEST_SKIP() << "LLVM's test cases are not at hand";
  expect_agreement({"tests/cases/pairs.jsonl", *suite, *others}, 0.98);
}

TEST(Llc, PadsTooLittleInExactlyTheKnownCorners) {
  std::set<std::string> too_little;
  for (const Case& each : read_cases("tests/cases/corners.jsonl")) {
    for (const Finding& finding :
         check(each.after, rulebook("default", each.after.target), kSpacing)) {
      too_little.insert(each.name.substr(each.name.find('/') + 1) + ": " + finding.rule);
    }
  }
  EXPECT_EQ(too_little,
            (std::set<std::string>{
                "diamond_two_arms: valu-sgpr-vmem",
                "distance19: mfma-result-valu",
                "dot_mfma: dot-result",
                "long_smem_clause: smem-clause",
                "mask_two_writes: lane-mask-rewritten",  // Only ACO guards a second write.
                "mfma_return: mfma-result-call",
                "nearer_mfma_hides_older: mfma-result-memory",
                "nop18_counts_19: mfma-result-valu",
                "setprio_getreg: wave-state-getreg",  // Only the manual asks for it.
                "vmem_saveexec: vmem-sgpr-overwritten",
            }));
}

std::set<std::string> errors_left_by_llc(const std::string& path, Scope scope) {
  std::set<std::string> rules;
  for (const Case& each : read_cases(path)) {
    for (const Finding& finding :
         check(each.after, rulebook("default", each.after.target), scope)) {
      if (finding.severity == Severity::error) rules.insert(finding.rule);
    }
  }
  return rules;
}

TEST(Llc, LeavesErrorsOnlyOfRulesThatItLacks) {
  EXPECT_EQ(errors_left_by_llc("tests/cases/pairs.jsonl", kSpacing),
            (std::set<std::string>{"setreg-vskip", "wide-store-data"}));
}

TEST(Llc, LeavesNoCounterError) {
  const auto path = test::shared_path("data/llvm-cases/suite-counters.jsonl");
  if (!path) GTEST_SKIP() << "LLVM's test cases are not at hand";
  EXPECT_EQ(errors_left_by_llc(*path, kCounters), std::set<std::string>());
}

}  // namespace
}  // namespace wavesim::hazards
