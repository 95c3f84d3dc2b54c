// Reads what only execution needs from a file: descriptors, metadata, data and relocations.
#pragma once

#include "isa/executable.h"
#include "traces/input.h"

namespace wavesim::traces {

// Runs llvm-mc only for source that was read through it. Throws InputError.
isa::Executable link(const Input& input);

}  // namespace wavesim::traces
