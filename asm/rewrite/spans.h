// Instructions that count the instructions or bytes around them, and so must follow an edit.
#pragma once

#include <vector>

#include "program/edit_list.h"

namespace wavesim::assembly {

// Where the original's instructions are in a edit_list.
class Positions {
 public:
  explicit Positions(const EditList& edit_list);

  // Of the instruction itself; kNoIndex if it was removed.
  isa::Index own(isa::Index original) const { return own_[original]; }

  // Of what a branch to it now reaches. The size of the original stands for its end.
  isa::Index start(isa::Index original) const { return starts_[original]; }

 private:
  std::vector<isa::Index> own_;
  std::vector<isa::Index> starts_;
};

// Mends the lengths of s_clause, the skips of s_delay_alu, and the addends of relocations that
// count from an s_getpc_b64.
void adjust_spans(EditList& edit_list);

}  // namespace wavesim::assembly
