// Lays out the data of a text that was read directly, as an assembler and a linker would.
#pragma once

#include "asm/input.h"
#include "asm/link/linker.h"

namespace wavesim::assembly {

void link_text(const Input& input, Linker& linker);

}  // namespace wavesim::assembly
