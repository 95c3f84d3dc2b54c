// Where in a program a load to LDS may already have issued.
#pragma once

#include <vector>

#include "program/program.h"

namespace wavesim::sim {

// For each instruction, whether some path may come to it from a load to LDS in its routine.
std::vector<bool> after_loads_to_lds(const Program& program);

}  // namespace wavesim::sim
