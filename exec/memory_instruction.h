// Executes scalar memory, vector memory and data share instructions.
#pragma once

#include <vector>

#include "exec/access.h"
#include "exec/memory_operation.h"
#include "exec/memory_port.h"
#include "exec/wave.h"
#include "isa/instruction.h"
#include "isa/target.h"

namespace wavesim::exec {

// An instruction, resolved once to be executed many times, by any number of threads.
class MemoryInstruction {
 public:
  static bool handles(const isa::Instruction& instruction);

  MemoryInstruction(const isa::Instruction& instruction, const isa::Target& target);

  // Without semantics, executing it makes all that it may write unknown.
  bool has_semantics() const { return operation_.action != MemoryOperation::Action::unsupported; }
  const MemoryOperation& operation() const { return operation_; }

  // Adds what it touches to `accesses`, which must be empty. Returns whether this is how a wave
  // polls a flag: a load past the cache, or an atomic that changes nothing. Throws MemoryFault.
  bool execute(Wave& wave, MemoryPort& port, AccessList& accesses) const;

 private:
  void forget_results(Wave& wave, MemoryPort& port) const;

  MemoryOperation operation_;
  std::vector<isa::RegisterRange> written_;
  bool may_store_;
};

// Gives the registers values that are unknown, in the active lanes.
void forget_registers(Wave& wave, isa::RegisterRange range);

}  // namespace wavesim::exec
