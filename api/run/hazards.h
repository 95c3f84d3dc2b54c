// The hazards that `run` reports, in the order of their consumers.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "api/diagnostic.h"
#include "api/run/program.h"
#include "api/run/trace.h"
#include "sim/machines/machine.h"

namespace wavesim::api {

// How often each hazard happened, by consumer and rule.
using HazardCounts = std::map<std::pair<isa::Index, std::string>, int64_t>;

// On every path, and from one iteration to the next.
Verdict hazards_of(const wavesim::Program& program,
                   const std::vector<ExecutedWorkgroup>& workgroups, int64_t iterations,
                   const sim::Machine& machine, Scope scope);

// Over the waves of the workload.
HazardCounts count_hazards(const Verdict& verdict, const wavesim::Program& program,
                           const Workload& workload, const sim::Machine& machine, Scope scope);

// On the paths that the waves took. Where a log can be read in two ways, a hazard that only one
// reading has is a warning at most.
Verdict hazards_of(const Trace& trace, const sim::Machine& machine, Scope scope);

}  // namespace wavesim::api
