// The program under rewriting. No rewrite adds an instruction or moves a branch, so the original's
// indices and control flow stay valid throughout.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "isa/control_flow.h"
#include "isa/edit.h"
#include "isa/program.h"

namespace wavesim::opt {

using isa::Index;

class Code {
 public:
  // Both must outlive it.
  Code(const isa::Program& original, const isa::ControlFlow& flow);

  const isa::Program& original() const { return original_; }
  const isa::ControlFlow& flow() const { return flow_; }

  // A removed instruction has no class, no operand and no text.
  const isa::Instruction& operator[](Index at) const { return instructions_[at]; }
  std::string_view text(Index at) const { return texts_[at]; }

  void replace(Index at, const isa::Instruction& instruction, std::string text);

  std::vector<isa::Edit> edits() const;

 private:
  const isa::Program& original_;
  const isa::ControlFlow& flow_;
  std::vector<isa::Instruction> instructions_;
  std::vector<std::string_view> texts_;
  std::deque<std::string> storage_;
};

}  // namespace wavesim::opt
