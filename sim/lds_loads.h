// Where in a program a load to LDS may already have issued.
#pragma once

#include <vector>

#include "isa/program.h"

namespace wavesim::sim {

// For each instruction, whether some path may come to it from a load to LDS in its routine.
std::vector<bool> after_loads_to_lds(const isa::Program& program);

}  // namespace wavesim::sim
