// What an instruction's operand does to an operation that it conflicts with.
#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/instruction.h"
#include "sim/machines/machine.h"
#include "sim/scoreboard/in_flight.h"

namespace wavesim::sim {

inline bool share_bits(const ScoreboardEntry::Key& key, const isa::Operand& operand) {
  return key.registers.overlaps(operand.range()) &&
         (key.half == isa::Half::both || operand.half == isa::Half::both ||
          key.half == operand.half);
}

// A load of half a register writes the other half back as it was. Only a store, or a load that
// returns by the same path, is sure not to notice.
inline bool keeps_halves_apart(const isa::Instruction& earlier, const isa::Instruction& later) {
  using enum isa::Class;
  if (earlier.is(flat)) return false;
  return later.is(store) || (!later.is(flat) && later.is(earlier.is(ds) ? ds : vmem));
}

inline bool reaches(const Conflict& conflict, const ScoreboardEntry::Key& key,
                    const isa::Operand& operand) {
  if (conflict.apart) return true;
  if (conflict.closes) return share_bits(key, operand) || key.partner.overlaps(operand.range());
  return share_bits(key, operand) && (key.writes || operand.is_write());
}

inline bool reads_partner(const isa::Instruction& instruction, isa::RegisterRange partner,
                          const isa::Operand* besides) {
  return std::ranges::any_of(instruction.operands(), [&](const isa::Operand& operand) {
    return operand.is_read() && operand.range().overlaps(partner) &&
           (besides == nullptr || operand.range() != besides->range());
  });
}

// Calls `visit` on each run of `held` that lies outside `taken`.
template <typename Visit>
void for_each_beside(isa::RegisterRange held, isa::RegisterRange taken, const Visit& visit) {
  const auto segment = [&](int first, int end) {
    if (first < end) visit({static_cast<uint16_t>(first), static_cast<uint16_t>(end - first)});
  };
  segment(held.first, std::min<int>(held.end(), taken.first));
  segment(std::max<int>(held.first, taken.end()), held.end());
}

// `operand` is what takes `operation` on to stage `next`. With none, it moves on as it is.
inline ScoreboardEntry next_stage(const ScoreboardEntry& entry, const Conflict& conflict,
                                  ScoreboardId next, const isa::Operand* operand, isa::Index at) {
  ScoreboardEntry stage = entry;
  if (operand != nullptr) {
    stage = {.caveat = entry.caveat, .producer = at};
    stage.key.writes = operand->is_write();
    stage.history.calls = entry.history.calls;
    stage.key.registers =
        conflict.apart ? operand->range() : operand->range().intersection(entry.key.registers);
  }
  stage.key.board = next;
  return stage;
}

}  // namespace wavesim::sim
