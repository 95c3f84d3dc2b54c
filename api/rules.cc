#include "api/rules.h"

#include <algorithm>

#include "api/machine.h"
#include "hazards/example.h"
#include "hazards/inserter.h"
#include "support/error.h"
#include "support/suggest.h"

namespace wavesim::api {
namespace {

using hazards::Rule;
using hazards::Table;

Table load_rows(const std::string& name, const RuleFilter& filter) {
  Table table = hazards::load_table(name);
  if (filter.target) table = excerpt_for(std::move(table), isa::parse_target(*filter.target));
  std::erase_if(table.rules, [&](const Rule& rule) {
    return !(rule.is_counter_rule ? filter.scope.counters : filter.scope.spacing);
  });
  return table;
}

// The rows of `table` that `other` lacks for some of their targets.
Table difference(Table table, const Table& other) {
  std::erase_if(table.rules, [&](const Rule& rule) {
    isa::ChipSet uncovered = isa::parse_chip_set(rule.targets);
    for (const Rule& twin : other.rules) {
      if (twin.body == rule.body && twin.severity == rule.severity)
        uncovered &= ~isa::parse_chip_set(twin.targets);
    }
    return uncovered == 0;
  });
  return table;
}

[[noreturn]] void refuse_unknown_rule(const std::string& id) {
  std::vector<std::string> ids;
  for (const hazards::Hazard& hazard : hazards::catalogue().hazards) ids.emplace_back(hazard.id);
  if (std::ranges::find(ids, id) != ids.end())
    throw InputError(cat("this table has no row of rule '", id, "' for the target"));
  for (const races::Rule& rule : races::kRules) ids.emplace_back(rule.id);
  throw InputError(cat("no rule '", id, '\'', suggestion(id, ids)));
}

std::string fixed_example(const hazards::Example& example) {
  const wavesim::Program& original = example.program;
  EditList edit_list(original);
  const hazards::Rulebook rules(*hazards::builtin_table(example.table), original.target);
  const std::vector<Finding> incurable = pad(edit_list, rules);
  std::string text;
  for (isa::Index at = 0; at < edit_list.program().size(); ++at) {
    const std::string_view line = edit_list.program().places[at].text;
    const std::string_view was = original.places[edit_list.origin_of(at)].text;
    const bool is_at_fault = std::ranges::count(incurable, at, &Finding::consumer) > 0;
    text += cat("  ", line,
                edit_list.is_inserted(at) ? "  ; added by fix"
                : line != was             ? cat("  ; was ", was)
                : is_at_fault             ? "  ; no padding helps"
                                          : "",
                '\n');
  }
  return text;
}

RuleExplanation explain(const hazards::Hazard& hazard) {
  const hazards::Example example = example_of(hazard);
  return {&hazard, fixed_example(example), std::string(example.table)};
}

}  // namespace

RulesResult list_rules(const RulesOptions& options) {
  RulesResult result{load_rows(options.rules, options.filter)};
  if (!options.id) return result;
  std::vector<std::string_view> ids = {*options.id};
  std::optional<std::string> of_row;
  const bool is_id = races::find_rule(*options.id) != nullptr ||
                     hazards::catalogue().find(*options.id) != nullptr ||
                     std::ranges::count(result.table.rules, *options.id, &Rule::id) != 0;
  if (!is_id) {
    ids.clear();
    for (const hazards::Hazard* hazard : hazards::catalogue().find_upstream(*options.id)) {
      ids.push_back(hazard->id);
    }
    if (ids.empty()) of_row = rule_of_machine_row(*options.id);
    if (of_row) ids = {*of_row};
  }
  std::erase_if(result.table.rules,
                [&](const Rule& rule) { return std::ranges::count(ids, rule.id) == 0; });
  if (ids.size() == 1) result.executed = races::find_rule(ids[0]);
  const bool is_explained = ids.size() == 1 && hazards::builtin_table(options.rules);
  const hazards::Hazard* hazard = is_explained ? hazards::catalogue().find(ids[0]) : nullptr;
  if (hazard != nullptr) {
    result.explanation = explain(*hazard);
  } else if (result.table.rules.empty() && result.executed == nullptr) {
    refuse_unknown_rule(of_row.value_or(*options.id));
  }
  return result;
}

TableDifference compare_rules(const std::string& first, const std::string& second,
                              const RuleFilter& filter) {
  const Table one = load_rows(first, filter);
  const Table other = load_rows(second, filter);
  return {difference(one, other), difference(other, one)};
}

std::vector<RuleExplanation> explain_all_rules() {
  std::vector<RuleExplanation> all;
  for (const hazards::Hazard& hazard : hazards::catalogue().hazards) all.push_back(explain(hazard));
  return all;
}

}  // namespace wavesim::api
