// Divides a program into the segments that rewrites work within.
#pragma once

#include <string>
#include <vector>

#include "analysis/liveness.h"
#include "program/control_flow.h"
#include "program/program.h"

namespace wavesim::opt {

using analysis::RegisterSet;
using analysis::Segment;

struct Partition {
  // For each block. One that is not understood has none. A change of the float mode ends a segment.
  std::vector<std::vector<Segment>> segments;

  // For each routine that is left alone, the instruction at fault and why.
  std::vector<Gap> opaque;
};

Partition partition_program(const Program& program, const ControlFlow& flow);

}  // namespace wavesim::opt
