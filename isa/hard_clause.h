// What may stand in a hard clause: the instructions that an s_clause covers.
#pragma once

#include <span>

#include "isa/instruction.h"
#include "isa/target.h"

namespace wavesim::isa {

// Gives the class `illegal_in_clause` to the first instruction of each clause that breaks it.
void mark_illegal_in_clauses(std::span<Instruction> code, Family family);

}  // namespace wavesim::isa
