// Issue, stall and write-back of each instruction, as plain text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program/finding.h"
#include "program/program.h"
#include "sim/machines/model.h"
#include "sim/timing/events.h"

namespace wavesim::sim::timing {

// What the marks in a timeline mean.
extern const std::string_view kTimelineLegend;

// A hazard, as it happens to one instruction of a timeline.
struct HazardMark {
  const Finding* hazard = nullptr;
  Cycle access = 0;                     // When that instruction reads or writes the register.
  std::optional<Cycle> earlier_access;  // When its producer does, if that has a fixed time.
};

struct TimelineRow {
  Issue issue;
  Cycle likely_issue = 0;  // Later than `issue.issue` where a hazard needs the stalls left out.
  bool is_late = false;    // No time is known by which its result is sure to be written.
  bool follows_gap = false;
  std::vector<HazardMark> hazards;
  std::vector<isa::Index> consumers;  // Of the hazards that it is the producer of.
};

// A row for each of one wave's `issues`. The clock gives likely times and a verdict takes the worst
// case, so from the producer of each hazard to its consumer the rows take the worst case too.
std::vector<TimelineRow> timeline_of(const Program& program, Model& model,
                                     std::span<const Issue> issues,
                                     std::span<const Finding> hazards);

// One wave's way from the producer of `way`, along its path, to its consumer. The middle of a long
// way is left out.
std::vector<TimelineRow> timeline_along(const Program& program, Model& model, const Finding& way,
                                        bool is_hazard = true);

// Every line ends in a newline. A row of dots stands for instructions that are left out.
std::string draw_timeline(const Program& program, const Parameters& parameters,
                          std::span<const TimelineRow> rows);

}  // namespace wavesim::sim::timing
