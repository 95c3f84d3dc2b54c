// Issue, stall and write-back of each instruction, as plain text.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "program/finding.h"
#include "program/program.h"
#include "sim/machines/parameters.h"
#include "sim/timing/events.h"

namespace wavesim::sim::timing {

// What the marks in a timeline mean.
extern const std::string_view kTimelineLegend;

// A row for each of one wave's `issues`. A row of dots stands where `issues` leave some out.
std::string draw_timeline(const Program& program, const Parameters& parameters,
                          std::span<const Issue> issues, std::span<const Finding> hazards);

// One wave's way from the hazard's producer, along its path, to its consumer, with both marked.
// Every line ends in a newline.
std::string draw_hazard(const Program& program, const Parameters& parameters,
                        const Finding& hazard);

// The same way, for a hazard that did not happen.
std::string draw_way(const Program& program, const Parameters& parameters, const Finding& hazard);

}  // namespace wavesim::sim::timing
