// The hazards that `run` reports.
#pragma once

#include <vector>

#include "cli/run/program.h"
#include "cli/run/trace.h"
#include "isa/finding.h"
#include "sim/machine.h"

namespace wavesim::cli {

struct Verdict {
  std::vector<isa::Finding> findings;  // In order of their consumers.
  std::vector<isa::Gap> gaps;          // It is complete if there are none.
};

// On every path, and from one iteration to the next.
Verdict hazards_of(const timing::Loops& loops, const timing::Steering& steering,
                   const sim::Machine& machine, isa::Scope scope);

// On the paths that the waves took.
Verdict hazards_of(const Trace& trace, const sim::Machine& machine, isa::Scope scope);

}  // namespace wavesim::cli
