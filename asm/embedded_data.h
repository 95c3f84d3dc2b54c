// Tells data in a code section from instructions that are written as words.
#pragma once

#include <vector>

#include "asm/input.h"

namespace wavesim::assembly {

// `words` lists the instructions that the text gives as data; a listing does not say, so all of its
// own count. Those that no path reaches and that show no sign of being code become data: they have
// no effect, are no gap, and are pinned.
void mark_embedded_data(Input& input, const std::vector<isa::Index>& words);

inline bool is_data(const isa::Instruction& instruction) {
  return instruction.is(isa::Class::unknown) && instruction.is(isa::Class::end);
}

}  // namespace wavesim::assembly
