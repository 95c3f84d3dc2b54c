#include "opt/review.h"

#include <algorithm>
#include <span>

#include "hazards/checker.h"
#include "isa/text.h"
#include "opt/clauses.h"
#include "opt/toolkit.h"
#include "sim/timing/estimate.h"

namespace wavesim::opt {

using isa::Index;

Review::Review(const isa::Draft& baseline, const isa::ControlFlow& flow,
               const hazards::Rulebook& rulebook, const sim::Machine& machine)
    : flow_(flow),
      rulebook_(rulebook),
      machine_(machine),
      explorer_(machine),
      baseline_(verdict_on(baseline)) {}

Review::Verdict Review::verdict_on(const isa::Draft& draft) {
  const isa::Program& program = draft.program();
  Verdict verdict{.padded_clauses = find_padded_clauses(draft),
                  .cycles = sim::timing::estimate_cycles(program, machine_.figures)};
  for (const auto& findings :
       {hazards::check(program, rulebook_), explorer_.explore(program).findings}) {
    for (const isa::Finding& finding : findings) {
      int& missing = verdict.hazards[{draft.origin_of(finding.consumer), finding.rule}];
      if (!finding.counter) missing = std::max(missing, finding.required - finding.actual);
    }
  }
  const sim::timing::Figures figures = without_fetch_time(machine_.figures);
  Index end = 0;
  for (const isa::Block& block : flow_.blocks()) {
    const Index first = end;
    while (end < program.size() && draft.origin_of(end) < block.end) ++end;
    verdict.block_cycles.push_back(sim::timing::estimate_cycles(
        std::span(program.code).subspan(first, end - first), program.target, figures));
  }
  return verdict;
}

std::vector<Complaint> Review::complaints_about(const isa::Draft& draft) {
  const Verdict verdict = verdict_on(draft);
  std::vector<Complaint> complaints;
  for (const Index clause : verdict.padded_clauses) {
    if (baseline_.padded_clauses.contains(clause)) continue;
    complaints.push_back({flow_.block_of(clause), "it would need padding inside a clause"});
  }
  for (const auto& [hazard, missing] : verdict.hazards) {
    const auto known = baseline_.hazards.find(hazard);
    if (known != baseline_.hazards.end() && missing <= known->second) continue;
    complaints.push_back(
        {flow_.block_of(hazard.first), isa::cat("it would expose a hazard (", hazard.second, ")")});
  }
  for (isa::BlockId id = 0; id < flow_.blocks().size(); ++id) {
    if (verdict.block_cycles[id] > baseline_.block_cycles[id]) {
      complaints.push_back({id, "a block would be slower once it is padded"});
    }
  }
  if (complaints.empty() && verdict.cycles > baseline_.cycles) {
    complaints.push_back({std::nullopt, "the kernel would be slower"});
  }
  return complaints;
}

}  // namespace wavesim::opt
