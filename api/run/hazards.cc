#include "api/run/hazards.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "sim/scoreboard/explorer.h"
#include "sim/scoreboard/tracker.h"
#include "support/text.h"

namespace wavesim::api {
namespace {

using traces::Step;
using traces::StepReader;

// A hazard that more repeats would show, these show too: a later producer is only nearer.
constexpr int64_t kTrackedRepeats = 3;

using Key = std::tuple<isa::Index, isa::Index, HazardKind>;

Key key_of(const Finding& finding) { return {finding.producer, finding.consumer, finding.kind}; }

std::set<Key> keys_of(const std::vector<Finding>& findings) {
  std::set<Key> keys;
  for (const Finding& finding : findings) keys.insert(key_of(finding));
  return keys;
}

// Adds those of `more` that are new, after `mark` has changed them.
void merge(std::vector<Finding>& findings, std::vector<Finding> more, void (*mark)(Finding&)) {
  const std::set<Key> known = keys_of(findings);
  for (Finding& finding : more) {
    if (!known.contains(key_of(finding))) mark(findings.emplace_back(std::move(finding)));
  }
  std::ranges::stable_sort(findings, {}, &Finding::consumer);
}

void add_detail(Finding& finding, std::string_view clause) {
  finding.detail += cat(finding.detail.empty() ? "" : "; ", clause);
}

std::vector<Finding> track_iterations(const timing::Loops& loops, timing::Steering steering,
                                      const sim::Machine& machine, Scope scope) {
  steering.iterations = std::min(steering.iterations, kTrackedRepeats);
  for (auto& [loop, trips] : steering.trips) trips = std::min(trips, kTrackedRepeats);
  sim::Tracker tracker(loops.program(), machine, scope);
  for (const Routine* routine : timing::entry_routines(loops.program())) {
    tracker.start_wave();
    for (timing::Route route(loops, *routine, steering); const auto range = route.next();) {
      for (isa::Index at = range->first; at < range->end; ++at) tracker.issue(at);
    }
  }
  return tracker.findings();
}

bool same_path(const Trace& trace, size_t one, size_t other) {
  if (trace.waves[one].steps != trace.waves[other].steps) return false;
  StepReader others(trace, other);
  for (StepReader steps(trace, one); const std::optional<Step> step = steps.next();) {
    if (step->at != others.next()->at) return false;
  }
  return true;
}

std::vector<Finding> track_waves(const Trace& trace, const wavesim::Program& program,
                                 const sim::Machine& machine, Scope scope) {
  sim::Tracker tracker(program, machine, scope);
  for (size_t wave = 0; wave < trace.waves.size(); ++wave) {
    if (wave > 0 && same_path(trace, wave - 1, wave)) continue;
    tracker.start_wave();
    for (StepReader steps(trace, wave); const std::optional<Step> step = steps.next();) {
      tracker.issue(step->at);
    }
  }
  return tracker.findings();
}

std::vector<Finding> track_reading(const Trace& trace, const sim::Machine& machine, Scope scope) {
  std::vector<Finding> unpadded = track_waves(trace, trace.program, machine, scope);
  if (trace.blind_nops.empty()) return unpadded;

  // What the longest s_nop would cure is only a warning.
  wavesim::Program padded = trace.program;
  for (const isa::Index at : trace.blind_nops)
    padded.code[at].wait_states = padded.target.longest_nop();
  std::vector<Finding> findings = track_waves(trace, padded, machine, scope);
  merge(findings, std::move(unpadded), [](Finding& finding) {
    finding.severity = Severity::warning;
    add_detail(finding,
               "the log leaves out the count of the s_nop in between, which may be enough");
  });
  return findings;
}

void mark_ambiguous(Finding& finding) {
  if (finding.severity == Severity::error) finding.severity = Severity::warning;
  add_detail(finding,
             "this may not happen: the log does not show whether an MFMA uses AGPRs, or whether a "
             "flat atomic returns a value");
}

}  // namespace

Verdict hazards_of(const timing::Loops& loops, const timing::Steering& steering,
                   const sim::Machine& machine, Scope scope) {
  sim::Exploration exploration = sim::explore(loops.program(), machine, {.scope = scope});
  if (steering.iterations > 1) {
    merge(exploration.findings, track_iterations(loops, steering, machine, scope),
          [](Finding& finding) {
            add_detail(finding, "this happens from one iteration to the next");
          });
  }
  Verdict verdict = verdict_of(loops.program(), exploration.findings);
  if (exploration.gap) verdict.gaps.push_back(describe(loops.program(), *exploration.gap));
  return verdict;
}

Verdict hazards_of(const Trace& trace, const sim::Machine& machine, Scope scope) {
  std::vector<Finding> findings = track_reading(trace, machine, scope);
  if (trace.other_reading) {
    std::vector<Finding> others = track_reading(*trace.other_reading, machine, scope);
    const std::set<Key> in_other = keys_of(others);
    for (Finding& finding : findings) {
      if (!in_other.contains(key_of(finding))) mark_ambiguous(finding);
    }
    merge(findings, std::move(others), mark_ambiguous);
  }
  return verdict_of(trace.program, findings);
}

}  // namespace wavesim::api
