#pragma once

#include "program/program.h"

namespace wavesim::analysis {

// Gives each move relative to a constant M0 the registers that it really uses. Any other relative
// indexing keeps the registers that it names, and becomes a gap.
void resolve_relative_moves(Program& program);

}  // namespace wavesim::analysis
