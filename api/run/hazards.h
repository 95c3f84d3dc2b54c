// The hazards that `run` reports, in the order of their consumers.
#pragma once

#include "api/diagnostic.h"
#include "api/run/program.h"
#include "api/run/trace.h"
#include "sim/machines/machine.h"

namespace wavesim::api {

// On every path, and from one iteration to the next.
Verdict hazards_of(const timing::Loops& loops, const timing::Steering& steering,
                   const sim::Machine& machine, Scope scope);

// On the paths that the waves took. Where a log can be read in two ways, a hazard that only one
// reading has is a warning at most.
Verdict hazards_of(const Trace& trace, const sim::Machine& machine, Scope scope);

}  // namespace wavesim::api
