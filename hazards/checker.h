#pragma once

#include <vector>

#include "hazards/acceptance.h"
#include "hazards/rulebook.h"
#include "program/finding.h"
#include "program/program.h"

namespace wavesim::hazards {

// Applies the rules on all control-flow paths. Findings are in order of their consumers. Where one
// remedy would also cure later consumers in the same block, only the first is reported. An
// accepted finding is reported too, but stands for no other.
std::vector<Finding> check(const Program& program, const Rulebook& rulebook, Scope scope = {},
                           const Acceptance& accepts = {});

}  // namespace wavesim::hazards
