#include "verify/cross_check.h"

#include <algorithm>
#include <map>

#include "hazards/checker.h"
#include "hazards/inserter.h"

namespace wavesim::verify {
namespace {

using Findings = std::vector<Finding>;

bool needs_counter(const Finding& finding) {
  return finding.counter && isa::is_memory_counter(*finding.counter);
}

// Either engine reports only one of the hazards that a single remedy cures, and they need not pick
// the same. So two findings are one hazard if they share their kind of remedy and either end.
std::vector<MatchedFinding> pair_up(const Findings& table, const Findings& simulator) {
  std::vector<MatchedFinding> matches;
  for (const Finding& finding : table) matches.push_back({.table = finding});

  std::vector<bool> is_paired(simulator.size());
  const auto pair_by = [&](const auto& key_of) {
    std::multimap<decltype(key_of(Finding())), size_t> open;
    for (size_t i = 0; i < table.size(); ++i) {
      if (!matches[i].simulator) open.emplace(key_of(table[i]), i);
    }
    for (size_t i = 0; i < simulator.size(); ++i) {
      const auto match = is_paired[i] ? open.end() : open.find(key_of(simulator[i]));
      if (match == open.end()) continue;
      matches[match->second].simulator = simulator[i];
      is_paired[i] = true;
      open.erase(match);
    }
  };
  pair_by([](const Finding& one) { return std::pair(one.consumer, one.counter); });
  pair_by([](const Finding& one) { return std::pair(one.consumer, needs_counter(one)); });
  pair_by([](const Finding& one) { return std::pair(one.producer, needs_counter(one)); });

  // After an error the simulator goes on as if it had been cured, and passes later consumers.
  std::map<isa::Index, const Finding*> by_producer;
  for (const Finding& finding : simulator) by_producer.emplace(finding.producer, &finding);
  for (MatchedFinding& matched : matches) {
    const auto same = by_producer.find(matched.table->producer);
    if (!matched.simulator && same != by_producer.end() &&
        needs_counter(*same->second) == needs_counter(*matched.table)) {
      matched.simulator = *same->second;
    }
  }

  for (size_t i = 0; i < simulator.size(); ++i) {
    if (!is_paired[i]) matches.push_back({.simulator = simulator[i]});
  }
  std::ranges::stable_sort(matches, {},
                           [](const MatchedFinding& one) { return one.any().consumer; });
  return matches;
}

// Padding stands before its consumer, or on the one path to it that needs it.
std::optional<Finding> need_at(isa::Index at, const Findings& simulator) {
  const auto next = std::ranges::lower_bound(simulator, at, {}, &Finding::consumer);
  if (next == simulator.end() || (next->consumer != at && next->producer > at)) return std::nullopt;
  return *next;
}

std::vector<Padding> padding_of(const EditList& edit_list, const Findings& simulator) {
  std::vector<Padding> padding;
  for (const Edit& edit : edit_list.edits()) {
    if (edit.kind == Edit::Kind::remove) continue;
    const isa::Index at = edit.at + (edit.kind == Edit::Kind::insert_after ? 1 : 0);
    if (padding.empty() || padding.back().at != edit.at) {
      padding.push_back({.at = edit.at, .need = need_at(at, simulator)});
    }
    padding.back().lines.push_back(edit.text);
  }
  return padding;
}

}  // namespace

std::vector<Finding> CrossCheck::unsafe() const {
  Findings errors;
  for (const MatchedFinding& matched : after) {
    if (!matched.table && matched.simulator->severity == Severity::error) {
      errors.push_back(*matched.simulator);
    }
  }
  return errors;
}

CrossCheck cross_check(const Program& program, const hazards::Rulebook& rulebook,
                       sim::Explorer& explorer, Scope scope) {
  const sim::Exploration before = explorer.explore(program, {.scope = scope});
  CrossCheck result{.before = pair_up(hazards::check(program, rulebook, scope), before.findings),
                    .padded = EditList(program),
                    .gap = before.gap};

  hazards::pad(result.padded, rulebook, scope);
  result.padding = padding_of(result.padded, before.findings);
  const Program& padded = result.padded.program();
  const sim::Exploration after = explorer.explore(padded, {.scope = scope});
  result.after = pair_up(hazards::check(padded, rulebook, scope), after.findings);
  if (after.gap && !result.gap) {
    result.gap = {result.padded.origin_of(after.gap->at), after.gap->reason};
  }
  return result;
}

}  // namespace wavesim::verify
