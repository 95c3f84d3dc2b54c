// Issue, stall and write-back of each instruction, as plain text.
#pragma once

#include <span>
#include <string>

#include "isa/finding.h"
#include "isa/program.h"
#include "sim/timing/figures.h"

namespace wavesim::sim::timing {

// One wave's way from the hazard's producer, along its path, to its consumer, with both marked.
// Every line ends in a newline.
std::string draw_hazard(const isa::Program& program, const Figures& figures,
                        const isa::Finding& hazard);

}  // namespace wavesim::sim::timing
