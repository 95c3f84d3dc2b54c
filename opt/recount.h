// Keeps the promise of every counter wait when one memory instruction leaves the stream.
#pragma once

#include <optional>
#include <vector>

#include "opt/region.h"

namespace wavesim::opt {

// The counter in whose order this instruction completes. None for scalar loads, which complete in
// any order, and for all that may be counted in some other way.
std::optional<isa::Counter> counter_of(const isa::Instruction& instruction,
                                       const isa::Target& target);

// The changes to waits, on any path, that are due when the instruction at `at` merges with an
// earlier one. A wait that allowed it to be pending must allow one fewer, whether it guards a
// register, a barrier or another wave's view of memory. None if some wait cannot be rewritten.
std::optional<std::vector<Change>> recount_without(const Region& region, Index at);

}  // namespace wavesim::opt
