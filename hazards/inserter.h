#pragma once

#include <vector>

#include "hazards/rulebook.h"
#include "program/edit_list.h"
#include "program/finding.h"

namespace wavesim::hazards {

// Adds the least padding that satisfies the rules, warnings included. Returns the findings that no
// padding can cure, such as an operand that the chip mishandles; they index edit_list.program().
std::vector<Finding> pad(EditList& edit_list, const Rulebook& rulebook, Scope scope = {});

}  // namespace wavesim::hazards
