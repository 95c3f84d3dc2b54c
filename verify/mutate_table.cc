#include <algorithm>
#include <set>

#include "isa/text.h"
#include "verify/mutation.h"

namespace wavesim::verify {
namespace {

using isa::cat;

bool names(const Answer& answer, const std::string& id) {
  return std::ranges::find(answer.rules, id) != answer.rules.end();
}

// Spoils its own copy of the rules in place, and puts it right after each trial.
class Mutator {
 public:
  Mutator(Matrix& matrix, const std::vector<hazards::Rule>& rules)
      : matrix_(matrix), table_{.rules = rules} {}

  std::vector<Mutant> run() {
    for (size_t row = 0; row < table_.rules.size(); ++row) {
      const hazards::Rule rule = table_.rules[row];
      const auto* clause = std::get_if<hazards::Clause>(&rule.body);
      if (clause != nullptr && clause->needs_xnack && !matrix_.target().may_replay()) continue;

      table_.rules.erase(table_.rules.begin() + row);
      try_mutant(rule, row, "deleted");
      table_.rules.insert(table_.rules.begin() + row, rule);

      hazards::Body& body = table_.rules[row].body;
      if (auto* distance = std::get_if<hazards::Distance>(&body)) {
        lower(rule, row, "wait_states", distance->wait_states);
      } else if (auto* pattern = std::get_if<hazards::Pattern>(&body)) {
        for (hazards::Clearing& clearing : pattern->cleared_by)
          lower(rule, row, "count", clearing.count);
      }
    }
    return std::move(mutants_);
  }

 private:
  // A figure of 1 that is lowered is a row deleted.
  void lower(const hazards::Rule& rule, size_t row, std::string_view field, int& figure) {
    if (figure <= 1) return;
    --figure;
    try_mutant(rule, row, cat('`', field, "` ", figure + 1, " to ", figure));
    ++figure;
  }

  void try_mutant(const hazards::Rule& rule, size_t row, std::string change) {
    const hazards::Rulebook rulebook(table_, matrix_.target());
    Mutant mutant{.row = cat(rule.id, " (row ", row + 1, ')'), .change = std::move(change)};
    // A table that asks for less can change only cells in which it asked for something.
    for (const bool named : {true, false}) {
      mutant.noticed =
          mutant.noticed || std::ranges::any_of(matrix_.cells(), [&](const Cell& cell) {
            return !cell.table.rules.empty() && names(cell.table, rule.id) == named &&
                   !ask_table(matrix_.bench(), cell.probe, rulebook).asks_the_same(cell.table);
          });
    }
    if (!mutant.noticed) mutant.hidden_by = rivals_of(rule, rulebook);
    mutants_.push_back(std::move(mutant));
  }

  // The rules that the mutant still reports in the cells where this row would speak by itself.
  std::vector<std::string> rivals_of(const hazards::Rule& rule, const hazards::Rulebook& mutant) {
    const hazards::Rulebook alone({.rules = {rule}}, matrix_.target());
    std::set<std::string> rivals;
    for (const Cell& cell : matrix_.cells()) {
      if (cell.table.rules.empty() || !cell.probe.gap->steps.empty()) continue;
      if (ask_table(matrix_.bench(), cell.probe, alone).rules.empty()) continue;
      const Answer answer = ask_table(matrix_.bench(), cell.probe, mutant);
      rivals.insert(answer.rules.begin(), answer.rules.end());
    }
    return {rivals.begin(), rivals.end()};
  }

  Matrix& matrix_;
  hazards::Table table_;
  std::vector<Mutant> mutants_;
};

}  // namespace

std::vector<Mutant> mutate_table(Matrix& matrix, const std::vector<hazards::Rule>& rules) {
  return Mutator(matrix, rules).run();
}

}  // namespace wavesim::verify
