#include "opt/validator.h"

#include <algorithm>
#include <span>

#include "hazards/checker.h"
#include "opt/clauses.h"
#include "opt/target_info.h"
#include "sim/timing/estimate.h"
#include "support/text.h"

namespace wavesim::opt {

using isa::Index;

Validator::Validator(const EditList& baseline, const ControlFlow& flow,
                     const hazards::Rulebook& rulebook, const sim::Machine& machine)
    : flow_(flow),
      rulebook_(rulebook),
      machine_(machine),
      explorer_(machine),
      baseline_(measure(baseline)) {}

Validator::Metrics Validator::measure(const EditList& edit_list) {
  const Program& program = edit_list.program();
  Metrics metrics{.padded_clauses = find_padded_clauses(edit_list),
                  .cycles = sim::timing::estimate_cycles(program, machine_.parameters)};
  for (const auto& findings :
       {hazards::check(program, rulebook_), explorer_.explore(program).findings}) {
    for (const Finding& finding : findings) {
      int& missing = metrics.hazards[{edit_list.origin_of(finding.consumer), finding.rule}];
      if (!finding.counter) missing = std::max(missing, finding.required - finding.actual);
    }
  }
  const sim::Parameters parameters = without_fetch_time(machine_.parameters);
  Index end = 0;
  for (const Block& block : flow_.blocks()) {
    const Index first = end;
    while (end < program.size() && edit_list.origin_of(end) < block.end) ++end;
    metrics.block_cycles.push_back(sim::timing::estimate_cycles(
        std::span(program.code).subspan(first, end - first), program.target, parameters));
  }
  return metrics;
}

std::vector<Regression> Validator::regressions_in(const EditList& edit_list) {
  const Metrics metrics = measure(edit_list);
  std::vector<Regression> regressions;
  for (const Index clause : metrics.padded_clauses) {
    if (baseline_.padded_clauses.contains(clause)) continue;
    regressions.push_back({flow_.block_of(clause), "it would need padding inside a clause"});
  }
  for (const auto& [hazard, missing] : metrics.hazards) {
    const auto known = baseline_.hazards.find(hazard);
    if (known != baseline_.hazards.end() && missing <= known->second) continue;
    regressions.push_back(
        {flow_.block_of(hazard.first), cat("it would expose a hazard (", hazard.second, ")")});
  }
  for (BlockId id = 0; id < flow_.blocks().size(); ++id) {
    if (metrics.block_cycles[id] > baseline_.block_cycles[id]) {
      regressions.push_back({id, "a block would be slower once it is padded"});
    }
  }
  if (regressions.empty() && metrics.cycles > baseline_.cycles) {
    regressions.push_back({std::nullopt, "the kernel would be slower"});
  }
  return regressions;
}

}  // namespace wavesim::opt
