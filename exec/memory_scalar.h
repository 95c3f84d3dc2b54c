// Scalar loads, stores and atomics.
#pragma once

#include "exec/access.h"
#include "exec/memory_operation.h"
#include "exec/memory_port.h"
#include "exec/wave.h"

namespace wavesim::exec {

// As MemoryInstruction::execute.
bool execute_scalar_memory(const MemoryOperation& operation, ScalarState& state, MemoryPort& port,
                           AccessList& accesses);

// Four bytes, of which those in `unknown` are unknown.
Scalar dword_from_bytes(const uint8_t* bytes, ByteMask unknown, ValueId id);

}  // namespace wavesim::exec
