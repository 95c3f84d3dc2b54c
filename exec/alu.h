// Executes scalar and vector ALU instructions, and decides branches.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "exec/value.h"
#include "exec/wave.h"
#include "isa/instruction.h"
#include "isa/target.h"

namespace wavesim::exec {

// The value of an operand such as `table@rel32@lo+4`, if the caller knows it.
using SymbolResolver = std::function<std::optional<int64_t>(std::string_view expression)>;

class Executor;

// An instruction, resolved once to be executed many times, by any number of threads.
class AluInstruction {
 public:
  // Takes any instruction. Waits, branches, barriers and the like do nothing here. What needs
  // memory or the program counter, and matrix instructions, have no semantics here.
  AluInstruction(const isa::Instruction& instruction, const isa::Target& target, int wave_size,
                 const SymbolResolver& resolve = {});

  // Without semantics, executing it makes all that it writes unknown.
  bool has_semantics() const;

  void execute(Wave& wave) const;

  // Executes only its effect on scalar registers. What it takes from vector registers is unknown.
  void execute_scalar(ScalarState& state) const;

  // The result in one lane, for an instruction whose lanes are independent. `read` gives a dword
  // of a source register, vector or scalar; `mode` is the MODE register.
  std::optional<Scalar> fold(const std::function<Scalar(uint16_t number)>& read,
                             const Scalar& mode = Scalar::of(mode::kDefault)) const;

 private:
  void forget_scalar_results(ScalarState& state) const;

  std::shared_ptr<const Executor> executor_;
  uint32_t special_modes_ = 0;  // The bits of MODE that make it skip, or index its registers.
  std::vector<isa::RegisterRange> results_;
};

// What a conditional branch tests.
class BranchCondition {
 public:
  explicit BranchCondition(const isa::Instruction& branch);

  // 1 if the branch is taken, 0 if not, or one unknown bit.
  Scalar taken(const ScalarState& state) const;

  // A choice on an unknown condition. Branches that test one value, in either sense, have the same
  // `id`; this one is taken when the value's being non-zero equals `taken_if_nonzero`.
  struct Choice {
    ValueId id;
    bool taken_if_nonzero;
  };
  Choice choice(const ScalarState& state) const;

  // Records what a choice implies: scalar registers that depend only on it become known.
  void assume(ScalarState& state, bool is_taken) const;

 private:
  enum class Tested : uint8_t { nothing, scc, vcc, exec, unknown };

  Scalar tested(const ScalarState& state) const;

  Tested tested_ = Tested::nothing;
  bool taken_if_nonzero_ = false;
};

}  // namespace wavesim::exec
