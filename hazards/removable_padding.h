// The padding whose only possible purpose is one that the rules or hazards/fences.h can judge.
#pragma once

#include <vector>

#include "isa/control_flow.h"
#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::hazards {

struct RemovablePadding {
  std::vector<isa::Index> padding;   // In program order.
  std::vector<isa::Gap> left_alone;  // One for each selected routine whose padding all stays.
};

RemovablePadding find_removable_padding(const isa::Program& program, const isa::ControlFlow& flow,
                                        isa::Scope scope);

}  // namespace wavesim::hazards
