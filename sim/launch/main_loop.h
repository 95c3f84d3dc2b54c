// A choice may skip a kernel's main loop from afar, as when it sets a flag or zeroes a count that a
// later branch tests. Only executing the other way shows that.
#pragma once

#include <optional>

#include "exec/dispatch.h"
#include "sim/launch/code.h"
#include "sim/launch/steered_policy.h"

namespace wavesim::sim {

// If `path` misses the routine's main loop, a branch that it assumed and whose other way gets
// there. The main loop is one that is steered, else any that is about as large as the largest.
std::optional<isa::Index> find_branch_to_reverse(const Code& code, exec::Dispatch& dispatch,
                                                 const timing::Loops& loops,
                                                 const timing::Steering& steering,
                                                 const PathSummary& path);

}  // namespace wavesim::sim
