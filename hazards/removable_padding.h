// The padding whose only possible purpose is one that the rules or hazards/fences.h can judge.
#pragma once

#include <vector>

#include "program/control_flow.h"
#include "program/finding.h"
#include "program/program.h"

namespace wavesim::hazards {

struct RemovablePadding {
  std::vector<isa::Index> padding;  // In program order.
  std::vector<Gap> left_alone;      // One for each selected routine whose padding all stays.
};

RemovablePadding find_removable_padding(const Program& program, const ControlFlow& flow,
                                        Scope scope);

}  // namespace wavesim::hazards
