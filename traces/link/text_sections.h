// Lays out the sections of an assembly text, as an assembler and a linker would.
#pragma once

#include "traces/input.h"
#include "traces/link/linker.h"

namespace wavesim::traces {

void link_text(const Input& input, Linker& linker);

}  // namespace wavesim::traces
