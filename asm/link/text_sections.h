// Lays out the sections of an assembly text, as an assembler and a linker would.
#pragma once

#include "asm/input.h"
#include "asm/link/linker.h"

namespace wavesim::assembly {

void link_text(const Input& input, Linker& linker);

}  // namespace wavesim::assembly
