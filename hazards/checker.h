#pragma once

#include <vector>

#include "hazards/rulebook.h"
#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::hazards {

// Applies the rules on all control-flow paths. Findings are in order of their consumers. Where one
// remedy would also cure later consumers in the same block, only the first is reported.
std::vector<isa::Finding> check(const isa::Program& program, const Rulebook& rulebook,
                                isa::Scope scope = {});

}  // namespace wavesim::hazards
