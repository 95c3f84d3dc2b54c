// Reads what only execution needs from a file: descriptors, metadata, data and relocations.
#pragma once

#include "asm/input.h"
#include "program/executable.h"

namespace wavesim::assembly {

// Runs llvm-mc only for source that was read through it. Throws InputError.
Executable link(const Input& input);

}  // namespace wavesim::assembly
