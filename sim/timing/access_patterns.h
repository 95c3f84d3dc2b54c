// What the shape of the code tells about its vector memory accesses, with no address to go by.
#pragma once

#include <span>

#include "sim/timing/plan.h"

namespace wavesim::sim::timing {

// Sets `shared` and `pieces` of each operation of one routine.
void mark_access_patterns(std::span<const isa::Instruction> code, std::span<Operation> operations,
                          int line_bytes);

}  // namespace wavesim::sim::timing
