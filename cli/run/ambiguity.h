// The hazards of a log whose instructions can be read in two ways.
#pragma once

#include "cli/run/hazards.h"

namespace wavesim::cli {

// A hazard that only one of the trace's readings has is a warning at most.
Verdict hazards_of_all_readings(const Trace& trace, const sim::Machine& machine, isa::Scope scope);

}  // namespace wavesim::cli
