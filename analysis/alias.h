// Whether two memory instructions touch the same bytes, as far as the straight-line code just
// above them shows.
#pragma once

#include <cstdint>

#include "program/program.h"

namespace wavesim::analysis {

enum class Alias : uint8_t { no, yes, unknown };

// Of a load to LDS and a later LDS access. Only addresses that a move made constant are known.
Alias lds_alias(const Program& program, isa::Index load, isa::Index access);

// Whether a vector store or atomic is known to write bytes that an earlier scalar load reads: both
// add a constant to the same value of the same SGPRs.
bool same_address(const Program& program, isa::Index scalar_load, isa::Index store);

}  // namespace wavesim::analysis
