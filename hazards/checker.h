#pragma once

#include <vector>

#include "hazards/acceptance.h"
#include "hazards/rulebook.h"
#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::hazards {

// Applies the rules on all control-flow paths. Findings are in order of their consumers. Where one
// remedy would also cure later consumers in the same block, only the first is reported. An
// accepted finding is reported too, but stands for no other.
std::vector<isa::Finding> check(const isa::Program& program, const Rulebook& rulebook,
                                isa::Scope scope = {}, const Acceptance& accepts = {});

}  // namespace wavesim::hazards
