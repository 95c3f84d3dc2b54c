// Whether two memory instructions touch the same bytes, as far as the straight-line code just
// above them shows.
#pragma once

#include "program/program.h"

namespace wavesim::analysis {

// Whether a vector store or atomic is known to write bytes that an earlier scalar load reads: both
// add a constant to the same value of the same SGPRs.
bool same_address(const Program& program, isa::Index scalar_load, isa::Index store);

}  // namespace wavesim::analysis
