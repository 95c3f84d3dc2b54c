#include "hazards/checker.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "hazards/analysis.h"
#include "hazards/wording.h"

namespace wavesim::hazards {
namespace {

using isa::Index;

// Higher is worse. With a counter, a lower limit is the stricter demand.
auto gravity(const Violation& violation) {
  return std::tuple(violation.rule->severity,
                    violation.counter ? -violation.required : violation.required - violation.actual,
                    violation.kind == isa::HazardKind::raw);
}

// Several rows, and several producers, may object to one consumer for the same reason.
std::vector<const Violation*> worst_of_each_rule(std::span<const Violation> at_one_consumer) {
  std::vector<const Violation*> worst;
  for (const Violation& violation : at_one_consumer) {
    const auto rival = std::ranges::find_if(worst, [&](const Violation* other) {
      const bool is_same_pair = other->producer == violation.producer &&
                                other->counter.has_value() == violation.counter.has_value() &&
                                other->registers.overlaps(violation.registers);
      return other->rule->id == violation.rule->id || is_same_pair;
    });
    if (rival == worst.end()) {
      worst.push_back(&violation);
    } else if (gravity(violation) > gravity(**rival)) {
      *rival = &violation;
    }
  }
  return worst;
}

}  // namespace

std::vector<isa::Finding> check(const isa::Program& program, const Rulebook& rulebook,
                                isa::Scope scope) {
  Subject subject(program, rulebook.rules(), Purpose::report);
  const std::vector<Violation> violations = find_violations(subject, scope);

  std::vector<isa::Finding> findings;
  std::map<std::tuple<isa::BlockId, Index, std::string_view>, isa::Severity> reported;
  for (auto first = violations.begin(); first != violations.end();) {
    const auto end =
        std::ranges::upper_bound(violations, first->consumer, {}, &Violation::consumer);
    for (const Violation* violation : worst_of_each_rule({first, end})) {
      isa::Severity& known = reported[{subject.flow.block_of(violation->consumer),
                                       violation->producer, violation->rule->id}];
      if (violation->rule->severity <= known) continue;
      known = violation->rule->severity;
      findings.push_back(to_finding(*violation, program));
    }
    first = end;
  }
  return findings;
}

}  // namespace wavesim::hazards
