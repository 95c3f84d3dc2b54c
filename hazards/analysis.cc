#include "hazards/analysis.h"

#include <algorithm>
#include <iterator>

#include "analysis/infeasible_paths.h"

namespace wavesim::hazards {

Subject::Subject(const Program& code, const CompiledRules& table, Purpose why)
    : program(code),
      rules(table),
      purpose(why),
      flow(analysis::match_returns(code)),
      profiler_(table) {
  profiles_.reserve(code.size());
  for (const isa::Instruction& each : code.code) profiles_.push_back(&profiler_.profile_of(each));
}

std::vector<Violation> find_violations(Subject& subject, Scope scope) {
  std::vector<Violation> violations = find_pattern_violations(subject, scope);
  const auto add = [&](std::vector<Violation> more) {
    std::ranges::move(more, std::back_inserter(violations));
  };
  if (scope.spacing) add(find_spacing_violations(subject));
  if (scope.counters) add(find_counter_violations(subject));
  std::erase_if(violations, [&](const Violation& violation) {
    return !subject.program.routine_of(violation.consumer).selected;
  });
  std::ranges::stable_sort(violations, {}, &Violation::consumer);
  return violations;
}

}  // namespace wavesim::hazards
