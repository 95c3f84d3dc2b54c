// Puts code in the order that the assembler gives it, which sections can make another than the
// order of the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "isa/program_builder.h"
#include "traces/directives.h"
#include "traces/input.h"
#include "traces/routines.h"

namespace wavesim::traces {

// The instructions and labels from one change of section or filler to the next.
struct Fragment {
  SectionId section;
  Filler filler;     // It comes first.
  isa::Place place;  // Of the directive that made the filler.
  isa::Index first = 0;
  isa::Index end = 0;
  size_t first_label = 0;
  size_t end_label = 0;
};

struct Arrangement {
  std::vector<Filler> fillers;
  std::vector<isa::Index> section_starts;
  std::vector<isa::Index> order;  // The old position of each instruction; empty if none moved.
};

// `fragments` cover what `builder` holds. Alignment that control runs through becomes instructions:
// s_nop if `counts_nops`, and a gap if it is filled with anything else.
Arrangement arrange(std::vector<Fragment> fragments, isa::ProgramBuilder& builder,
                    const Declarations& declarations, bool counts_nops);

}  // namespace wavesim::traces
