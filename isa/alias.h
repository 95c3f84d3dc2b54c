// Whether two memory instructions touch the same bytes, as far as the straight-line code just
// above them shows.
#pragma once

#include <cstdint>

#include "isa/program.h"

namespace wavesim::isa {

enum class Alias : uint8_t { no, yes, unknown };

// Of a load to LDS and a later LDS access. Only addresses that a move made constant are known.
Alias lds_alias(const Program& program, Index load, Index access);

// Whether a vector store or atomic is known to write bytes that an earlier scalar load reads: both
// add a constant to the same value of the same SGPRs.
bool same_address(const Program& program, Index scalar_load, Index store);

}  // namespace wavesim::isa
