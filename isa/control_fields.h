// The immediates of scalar control instructions: waits, hwreg(...), sendmsg(...) and the like.
#pragma once

#include "isa/instruction.h"
#include "isa/syntax.h"
#include "isa/target.h"

namespace wavesim::isa {

// Sets `immediate`, `waits`, `wait_states` and the classes that follow from them. Throws
// InputError.
void read_control_fields(Instruction& instruction, const Syntax& syntax, const Target& target,
                         const Symbols* symbols);

}  // namespace wavesim::isa
