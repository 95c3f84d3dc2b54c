#pragma once

#include "program/program.h"

namespace wavesim::analysis {

// Follows calls, returns and jumps through registers, in a program whose branches are resolved.
// Each one gains entries in Program::jumps, or class `leaves` if it is a call to or a return from
// code outside the program (a function may be returned from in both ways), or else a gap.
void resolve_indirect_jumps(Program& program);

}  // namespace wavesim::analysis
