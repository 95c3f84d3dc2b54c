// Padding that stays although no register needs it.
#pragma once

#include <vector>

#include "isa/control_flow.h"
#include "isa/program.h"

namespace wavesim::hazards {

// For each instruction, whether it may serve something that the rules cannot see: the order of
// memory operations for other waves, a caller, alignment, or code that was not read.
std::vector<bool> find_kept_padding(const isa::Program& program, const isa::ControlFlow& flow);

}  // namespace wavesim::hazards
