// Divides a program into the stretches that rewrites work within.
#pragma once

#include <string>
#include <vector>

#include "program/control_flow.h"
#include "program/program.h"

namespace wavesim::opt {

// Straight-line code with one way in. Only its last instruction can change EXEC or the float mode.
struct Stretch {
  isa::Index first = 0;
  isa::Index end = 0;
};

struct Layout {
  // For each block. One that is not understood has none.
  std::vector<std::vector<Stretch>> stretches;

  // For each routine that is left alone, the instruction at fault and why.
  std::vector<Gap> obscure;
};

Layout lay_out(const Program& program, const ControlFlow& flow);

}  // namespace wavesim::opt
