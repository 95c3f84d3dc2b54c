#pragma once

#include "asm/input.h"

namespace wavesim::assembly {

// Gives the instructions of a code object the source lines in its debug information, if it has any
// and llvm-dwarfdump can read them. Other input is left as it is.
void add_source_lines(Input& input);

}  // namespace wavesim::assembly
