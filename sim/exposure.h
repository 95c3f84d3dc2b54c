// What an instruction's operand does to an operation that it is exposed to.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "isa/instruction.h"
#include "sim/in_flight.h"
#include "sim/machine.h"

namespace wavesim::sim {

inline bool share_bits(const Operation::Key& key, const isa::Operand& operand) {
  return key.registers.overlaps(operand.range()) &&
         (key.half == isa::Half::both || operand.half == isa::Half::both ||
          key.half == operand.half);
}

inline bool reaches(const Exposure& exposure, const Operation::Key& key,
                    const isa::Operand& operand) {
  if (exposure.apart) return !key.registers.overlaps(operand.range());
  if (exposure.closes) return share_bits(key, operand) || key.partner.overlaps(operand.range());
  return share_bits(key, operand) && (key.writes || operand.is_write());
}

inline bool reads_partner(const isa::Instruction& instruction, isa::RegisterRange partner,
                          const isa::Operand* besides) {
  return std::ranges::any_of(instruction.operands(), [&](const isa::Operand& operand) {
    return operand.is_read() && operand.range().overlaps(partner) &&
           (besides == nullptr || operand.range() != besides->range());
  });
}

// What `operation` holds on either side of `closed` goes on by itself.
inline void keep_the_rest(const Operation& operation, isa::RegisterRange closed,
                          std::vector<Operation>& rest) {
  const isa::RegisterRange held = operation.key.registers;
  if (!held.overlaps(closed)) return;
  const auto keep = [&](int first, int end) {
    if (first >= end) return;
    rest.emplace_back(operation).key.registers = {static_cast<uint16_t>(first),
                                                  static_cast<uint16_t>(end - first)};
  };
  keep(held.first, closed.first);
  keep(closed.end(), held.end());
}

// `operand` is what takes `operation` on to stage `next`. With none, it moves on as it is.
inline Operation next_stage(const Operation& operation, const Exposure& exposure, HoldId next,
                            const isa::Operand* operand, isa::Index at) {
  Operation stage = operation;
  if (operand != nullptr) {
    stage = {.doubt = operation.doubt, .producer = at};
    stage.key.writes = operand->is_write();
    stage.history.calls = operation.history.calls;
    stage.key.registers = operand->range();
    if (exposure.apart) {
      stage.key.partner = operation.key.registers;
    } else {
      stage.key.registers = stage.key.registers.intersection(operation.key.registers);
    }
  }
  stage.key.hold = next;
  return stage;
}

}  // namespace wavesim::sim
