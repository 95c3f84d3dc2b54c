// `wavesim rules`: the hazard tables, and what each rule means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hazards/catalogue.h"
#include "hazards/table.h"
#include "sim/races/rules.h"

namespace wavesim::api {

// Which rows of a table are wanted.
struct RuleFilter {
  std::optional<std::string> target;
  Scope scope;  // --only
};

struct RulesOptions {
  std::string rules = "default";
  RuleFilter filter;
  std::optional<std::string> id;  // Or the name that LLVM or ACO has for the hazard.
};

struct RuleExplanation {
  const hazards::Hazard* hazard = nullptr;  // What each source asks.
  std::string example;        // As `fix` leaves it, with a comment on each line that it touched.
  std::string example_table;  // The table that the example breaks.
};

struct RulesResult {
  hazards::Table table;
  std::optional<RuleExplanation> explanation;  // For an `id` in a built-in table.
  const races::Rule* executed = nullptr;       // For an `id` that execution checks.
};

// Each holds the rows that the other table lacks for some of their targets.
struct TableDifference {
  hazards::Table only_first;
  hazards::Table only_second;
};

// The rows of a table, or of one rule. Throws InputError for an unknown id.
RulesResult list_rules(const RulesOptions& options = {});

// Where two tables part. Each is a built-in name or a file.
TableDifference compare_rules(const std::string& first, const std::string& second,
                              const RuleFilter& filter = {});

// Every built-in rule.
std::vector<RuleExplanation> explain_all_rules();

}  // namespace wavesim::api
