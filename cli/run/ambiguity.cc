#include "cli/run/ambiguity.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "isa/text.h"

namespace wavesim::cli {
namespace {

using isa::Finding;
using Key = std::tuple<isa::Index, isa::Index, isa::HazardKind>;

Key key_of(const Finding& finding) { return {finding.producer, finding.consumer, finding.kind}; }

std::set<Key> keys_of(const std::vector<Finding>& findings) {
  std::set<Key> keys;
  for (const Finding& finding : findings) keys.insert(key_of(finding));
  return keys;
}

void demote(Finding& finding) {
  if (finding.severity == isa::Severity::error) finding.severity = isa::Severity::warning;
  finding.detail += isa::cat(finding.detail.empty() ? "" : "; ",
                             "this may not happen: the log does not show whether an MFMA uses "
                             "AGPRs, or whether a flat atomic returns a value");
}

}  // namespace

Verdict hazards_of_all_readings(const Trace& trace, const sim::Machine& machine, isa::Scope scope) {
  Verdict verdict = hazards_of(trace, machine, scope);
  if (!trace.other_reading) return verdict;
  std::vector<Finding> others = hazards_of(*trace.other_reading, machine, scope).findings;
  const std::set<Key> in_first = keys_of(verdict.findings);
  const std::set<Key> in_other = keys_of(others);
  for (Finding& finding : verdict.findings) {
    if (!in_other.contains(key_of(finding))) demote(finding);
  }
  for (Finding& finding : others) {
    if (!in_first.contains(key_of(finding)))
      demote(verdict.findings.emplace_back(std::move(finding)));
  }
  std::ranges::stable_sort(verdict.findings, {}, &Finding::consumer);
  return verdict;
}

}  // namespace wavesim::cli
