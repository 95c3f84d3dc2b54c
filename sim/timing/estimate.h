// Cycle counts for one wave that has a compute unit to itself.
#pragma once

#include <cstdint>
#include <span>

#include "program/program.h"
#include "sim/machines/parameters.h"

namespace wavesim::sim::timing {

// Until every instruction has issued, in order, with no branch taken. If the last ends the wave,
// until memory has answered too, since s_endpgm waits for that.
int64_t estimate_cycles(std::span<const isa::Instruction> code, const isa::Target& target,
                        const Parameters& parameters);

// Summed over the selected kernels. Branches fall through and loops make one trip.
int64_t estimate_cycles(const Program& program, const Parameters& parameters);

}  // namespace wavesim::sim::timing
