// Sorted lists of facts, each about one scalar register, its `sgpr`.
#pragma once

#include <algorithm>
#include <bitset>
#include <span>
#include <vector>

#include "isa/instruction.h"

namespace wavesim::isa {

using Sgprs = std::bitset<reg::kM0>;

inline Sgprs sgprs_written_by(const Instruction& instruction) {
  Sgprs written;
  if (instruction.is_any({Class::unknown, Class::relative, Class::leaves})) return written.set();
  for (const Operand& operand : instruction.operands()) {
    if (operand.is_write() && operand.first < reg::kM0) {
      written |= Sgprs((uint64_t{1} << operand.count) - 1) << operand.first;
    }
  }
  return written;
}

template <typename Fact>
void learn(const Fact& fact, std::vector<Fact>& facts) {
  const auto place = std::ranges::lower_bound(facts, fact);
  if (place == facts.end() || *place != fact) facts.insert(place, fact);
}

template <typename Fact>
std::span<const Fact> facts_about(uint16_t sgpr, const std::vector<Fact>& facts) {
  return std::ranges::equal_range(facts, sgpr, {}, &Fact::sgpr);
}

template <typename Fact>
void keep_only(const Sgprs& sgprs, std::vector<Fact>& facts) {
  std::erase_if(facts, [&](const Fact& fact) { return !sgprs[fact.sgpr]; });
}

}  // namespace wavesim::isa
