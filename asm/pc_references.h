// What a program does with the addresses of its own code.
#pragma once

#include <vector>

#include "asm/input.h"

namespace wavesim::assembly {

struct PcReferences {
  // The instructions whose address is worked out, by a label or by a literal offset. Sorted.
  std::vector<isa::Index> targets;

  // Each s_getpc_b64 whose result may lead anywhere, since no label or offset is seen to go with
  // it.
  std::vector<isa::Index> untracked;

  bool has_literals = false;  // Some offset is written as a number.
  bool leaves_code = false;   // Some such offset points outside the code.
};

PcReferences find_pc_references(const Input& input);

// Whether the target of this instruction is one that could not be worked out.
bool is_computed_jump(const Program& program, const Gap& gap);

}  // namespace wavesim::assembly
