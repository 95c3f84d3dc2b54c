#pragma once

#include <vector>

#include "hazards/rulebook.h"
#include "isa/edit.h"
#include "isa/finding.h"

namespace wavesim::hazards {

// Adds the least padding that satisfies the rules, warnings included. Returns the findings that no
// padding can cure, such as an operand that the chip mishandles; they index draft.program().
std::vector<isa::Finding> pad(isa::Draft& draft, const Rulebook& rulebook, isa::Scope scope = {});

}  // namespace wavesim::hazards
