// Padding that the rules do not ask for.
#pragma once

#include <vector>

#include "hazards/rulebook.h"
#include "program/edit_list.h"
#include "program/finding.h"

namespace wavesim::hazards {

struct Needless {
  Finding note;  // Its consumer is the padding.

  // They remove or loosen it. None if the note says that a routine's padding was not judged.
  std::vector<Edit> edits;
};

// In program order. The edits are safe together: making them all adds no finding.
std::vector<Needless> find_needless(const Program& program, const Rulebook& rulebook,
                                    Scope scope = {});

// Makes those edits. Returns the notes that have none; they index edit_list.program().
std::vector<Finding> trim(EditList& edit_list, const Rulebook& rulebook, Scope scope = {});

}  // namespace wavesim::hazards
