// What an instruction's own text cannot say, but its routine can.
#pragma once

#include "isa/program.h"

namespace wavesim::isa {

// Marks wave64 code, narrows implied lane masks in wave32, and marks shifts by the last register
// of a block. Applying it again changes nothing.
void apply_routine_context(Program& program);

}  // namespace wavesim::isa
