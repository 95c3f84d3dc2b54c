// One operation with its operands. Most instructions are one step; packed math, VOPD, swaps and
// saveexec are two, which both read before either writes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "exec/alu/calculation.h"
#include "exec/alu/executor.h"
#include "exec/alu/operands.h"

namespace wavesim::exec {

struct Step {
  Calculation calculation;
  std::array<Source, kMaxSources> sources;
  Destination result;

  // Where the flag goes: SCC, or a lane mask. Without a flag, SCC tells if the result is not zero.
  isa::RegisterRange flag;
  bool flag_goes_to_exec = false;  // As well.
};

// Empty if the opcode has no operation.
std::vector<Step> steps_of(const Context& context);

// Selects the part of source `index` that SDWA names.
ByteSelect sdwa_source_select(const isa::Fields& fields, int index, bool sign_extends);

}  // namespace wavesim::exec
