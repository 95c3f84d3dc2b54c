// Padding that the rules do not ask for.
#pragma once

#include <vector>

#include "hazards/rulebook.h"
#include "isa/edit.h"
#include "isa/finding.h"

namespace wavesim::hazards {

struct Needless {
  isa::Finding note;  // Its consumer is the padding.

  // They remove or loosen it. None if the note says that a routine's padding was not judged.
  std::vector<isa::Edit> edits;
};

// In program order. The edits are safe together: making them all adds no finding.
std::vector<Needless> find_needless(const isa::Program& program, const Rulebook& rulebook,
                                    isa::Scope scope = {});

// Makes those edits. Returns the notes that have none; they index draft.program().
std::vector<isa::Finding> trim(isa::Draft& draft, const Rulebook& rulebook, isa::Scope scope = {});

}  // namespace wavesim::hazards
