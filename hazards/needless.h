// Padding that the rules do not ask for.
#pragma once

#include <vector>

#include "hazards/rulebook.h"
#include "isa/edit.h"
#include "isa/finding.h"

namespace wavesim::hazards {

struct Needless {
  isa::Finding note;  // Its consumer is the padding.
  isa::Edit edit;     // Removes or loosens it.
};

// In program order. The edits are safe together: making them all adds no finding.
std::vector<Needless> find_needless(const isa::Program& program, const Rulebook& rulebook,
                                    isa::Scope scope = {});

// Makes those edits.
void trim(isa::Draft& draft, const Rulebook& rulebook, isa::Scope scope = {});

}  // namespace wavesim::hazards
