// Sorted lists of facts, each about one scalar register, its `sgpr`.
#pragma once

#include <algorithm>
#include <bitset>
#include <span>
#include <vector>

#include "isa/instruction.h"

namespace wavesim::analysis {

using Sgprs = std::bitset<isa::reg::kM0>;

inline Sgprs sgprs_written_by(const isa::Instruction& instruction) {
  Sgprs written;
  if (instruction.is_any({isa::Class::unknown, isa::Class::relative, isa::Class::leaves}))
    return written.set();
  for (const isa::Operand& operand : instruction.operands()) {
    if (operand.is_write() && operand.first < isa::reg::kM0) {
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

}  // namespace wavesim::analysis
