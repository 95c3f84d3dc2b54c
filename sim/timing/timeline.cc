#include "sim/timing/timeline.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "sim/timing/clock.h"

namespace wavesim::sim::timing {
namespace {

using Rows = std::vector<TimelineRow>;

constexpr size_t kEndRows = 8;  // Of a long way from producer to consumer, at each end.

// The times of the ports that make a finding a hazard. All 0 if ports do not.
Race race_of(const Program& program, Model& model, const Finding& hazard) {
  const auto accesses_of = [&](isa::Index at, bool writes) {
    std::vector<PortAccess> accesses;
    const isa::Instruction& instruction = program.code[at];
    for (const isa::Operand& operand : instruction.operands()) {
      const PortId port = model.profile_of(instruction).ports[kind_of(operand)];
      if (port == kNoPort || operand.is_write() != writes) continue;
      if (operand.range().overlaps(hazard.registers)) {
        accesses.push_back(access_of(instruction, operand, port));
      }
    }
    return accesses;
  };
  Race longest;
  if (hazard.counter) return longest;
  for (const PortAccess& earlier : accesses_of(hazard.producer, hazard.kind != HazardKind::war)) {
    for (const PortAccess& later : accesses_of(hazard.consumer, hazard.kind != HazardKind::raw)) {
      for (const Strictness strictness : {Strictness::lenient, Strictness::strict}) {
        if (strictness == Strictness::strict && hazard.severity == Severity::error) continue;
        const Race race = model.wiring().race(earlier, later, strictness);
        if (race.wait_states > longest.wait_states) longest = race;
      }
    }
  }
  return longest;
}

// The rows of a hazard's producer and consumer.
struct Occurrence {
  const Finding* hazard;
  size_t producer;
  size_t consumer;
  std::optional<Race> race;  // Set if the two are too near for their ports.
};

std::vector<Occurrence> occurrences_of(const Program& program, const Rows& rows,
                                       const Finding& hazard, const Race& race) {
  std::vector<Occurrence> found;
  const size_t none = rows.size();
  size_t producer = none;
  int wait_states = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    const isa::Index at = rows[row].issue.at;
    if (rows[row].follows_gap) producer = none;
    if (at == hazard.consumer && producer != none) {
      found.push_back({&hazard, producer, row});
      if (wait_states < race.wait_states) found.back().race = race;
    }
    wait_states = at == hazard.producer ? 0 : wait_states + program.code[at].wait_states;
    if (at == hazard.producer) producer = row;
  }
  // Another trip of a loop may come by a longer way, which is safe.
  const auto is_far = [](const Occurrence& one) { return !one.race; };
  if (!std::ranges::all_of(found, is_far)) std::erase_if(found, is_far);
  return found;
}

// Issues each row that is `unstalled` as soon as the wait states of the one before it have passed.
void leave_out_stalls(const Program& program, int period, const std::vector<bool>& unstalled,
                      Rows& rows) {
  for (size_t row = 1; row < rows.size(); ++row) {
    Issue& before = rows[row - 1].issue;
    Issue& issue = rows[row].issue;
    if (unstalled[row]) {
      before.done = before.issue + Cycle{period} * program.code[before.at].wait_states;
      const Cycle sooner = issue.issue - before.done;
      for (Cycle* time : {&issue.issue, &issue.done, &issue.result}) *time -= sooner;
    }
    if (!rows[row].follows_gap) issue.arrival = before.done;
  }
}

void mark(const Occurrence& occurrence, int period, Rows& rows) {
  TimelineRow& producer = rows[occurrence.producer];
  TimelineRow& consumer = rows[occurrence.consumer];
  const bool producer_writes = occurrence.hazard->kind != HazardKind::war;
  HazardMark times{occurrence.hazard, consumer.issue.issue};
  if (const std::optional<Race>& race = occurrence.race) {
    times.access += Cycle{period} * race->later_begins;
    times.earlier_access = producer.issue.issue + Cycle{period} * race->earlier_ends;
    if (producer_writes) {
      // A forwarding path has a time of its own. Of several, the row shows the last.
      producer.issue.result =
          std::max(*times.earlier_access, producer.consumers.empty() ? 0 : producer.issue.result);
    }
  } else if (producer_writes && producer.issue.result > times.access) {
    times.earlier_access = producer.issue.result;
  } else if (producer_writes) {
    producer.is_late = true;
  }
  producer.consumers.push_back(occurrence.hazard->consumer);
  consumer.hazards.push_back(times);
}

// Where the jump at `from` goes on its way to `goal`: as late as possible, but not past it.
isa::Index destination(const Program& program, isa::Index from, isa::Index goal) {
  isa::Index best = program.code[from].target;
  for (const Jump& jump : std::ranges::equal_range(program.jumps, from, {}, &Jump::from)) {
    if (jump.to <= goal && (best > goal || jump.to > best)) best = jump.to;
  }
  return std::min(best, goal);
}

std::vector<Segment> way_of(const Program& program, const Finding& hazard) {
  std::vector<Segment> way;
  isa::Index first = hazard.producer != isa::kNoIndex ? hazard.producer : hazard.consumer;
  for (size_t i = 0; i < hazard.path.size(); ++i) {
    const isa::Index jump = hazard.path[i];
    way.push_back({std::min(first, jump), jump + 1});
    first = destination(program, jump,
                        i + 1 < hazard.path.size() ? hazard.path[i + 1] : hazard.consumer);
  }
  if (first > hazard.consumer) way.push_back({first, first + 1});
  way.push_back({std::min(first, hazard.consumer), hazard.consumer + 1});
  return way;
}

struct Recorder : Listener {
  std::vector<Issue> issues;

  void on_issue(const Issue& issue) override { issues.push_back(issue); }
};

}  // namespace

Rows timeline_of(const Program& program, Model& model, std::span<const Issue> issues,
                 std::span<const Finding> hazards) {
  Rows rows;
  for (const Issue& issue : issues) {
    const bool follows_gap = !rows.empty() && issue.arrival != rows.back().issue.done;
    rows.push_back({.issue = issue, .likely_issue = issue.issue, .follows_gap = follows_gap});
  }

  std::vector<Occurrence> occurrences;
  std::vector<bool> unstalled(rows.size());
  for (const Finding& hazard : hazards) {
    const bool stands_alone = hazard.producer == isa::kNoIndex ||
                              (hazard.producer == hazard.consumer && hazard.path.empty() &&
                               hazard.kind == HazardKind::order);
    const std::vector<Occurrence> found =
        stands_alone ? std::vector<Occurrence>()
                     : occurrences_of(program, rows, hazard, race_of(program, model, hazard));
    for (const Occurrence& one : found) {
      occurrences.push_back(one);
      for (size_t row = one.producer; one.race && row < one.consumer;) unstalled[++row] = true;
    }
    if (!found.empty()) continue;
    for (TimelineRow& row : rows) {
      if (row.issue.at == hazard.consumer) row.hazards.push_back({&hazard, row.issue.issue});
    }
  }

  const int period = model.machine().parameters[Parameter::issue_period];
  leave_out_stalls(program, period, unstalled, rows);
  for (const Occurrence& occurrence : occurrences) mark(occurrence, period, rows);
  return rows;
}

Rows timeline_along(const Program& program, Model& model, const Finding& way, bool is_hazard) {
  Recorder recorder;
  simulate_alone(Plan(program, model), std::make_unique<FixedPath>(way_of(program, way)), recorder);
  Rows rows = timeline_of(program, model, recorder.issues, {&way, is_hazard ? 1U : 0U});
  if (rows.size() > 2 * kEndRows) {
    rows.erase(rows.begin() + kEndRows, rows.end() - kEndRows)->follows_gap = true;
  }
  return rows;
}

}  // namespace wavesim::sim::timing
