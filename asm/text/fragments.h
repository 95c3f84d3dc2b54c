// Puts code in the order that the assembler gives it, which sections can make another than the
// order of the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "asm/input.h"
#include "asm/program_builder.h"
#include "asm/routines.h"
#include "asm/text/directives.h"

namespace wavesim::assembly {

// The instructions and labels from one change of section or filler to the next.
struct Fragment {
  SectionId section;
  Filler filler;  // It comes first.
  Place place;    // Of the directive that made the filler.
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
Arrangement arrange(std::vector<Fragment> fragments, ProgramBuilder& builder,
                    const Declarations& declarations, bool counts_nops);

}  // namespace wavesim::assembly
