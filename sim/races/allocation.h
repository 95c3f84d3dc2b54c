// Holds the registers that a kernel names against those that its descriptor allocates.
#pragma once

#include "program/kernel.h"
#include "sim/races/fault.h"

namespace wavesim::races {

// Reports the first use past the end of each register file. The kernel must have a descriptor.
void check_allocation(const Program& program, const Kernel& kernel, FaultLog& log);

}  // namespace wavesim::races
