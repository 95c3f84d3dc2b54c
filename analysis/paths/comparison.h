// What a conditional branch learns by comparing a scalar register with a constant.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>

#include "isa/instruction.h"

namespace wavesim::analysis {

struct Comparison {
  static constexpr uint8_t kLess = 1;
  static constexpr uint8_t kEqual = 2;
  static constexpr uint8_t kGreater = 4;

  uint16_t sgpr = 0;
  uint8_t orders = 0;  // How the register may stand to the constant.
  bool is_signed = false;
  uint32_t constant = 0;

  bool holds_for(uint32_t value) const;
  Comparison negated() const;

  auto operator<=>(const Comparison&) const = default;
};

// Of s_cmp and s_cmpk on 32-bit integers: the orders of first and second source that set SCC.
std::optional<Comparison> relation_tested_by(isa::Opcode opcode);

// When an s_cmp or s_cmpk of a register with a constant sets SCC.
std::optional<Comparison> comparison_made_by(const isa::Instruction& instruction);

// The value of SCC on which the branch is taken, if it goes by SCC.
std::optional<bool> scc_that_takes(const isa::Instruction& branch);

// What holds if the branch that ends `block` is taken; none if the block does not show that.
std::optional<Comparison> condition_of(std::span<const isa::Instruction> block);

// Whether some value of the register meets `comparison` and all that is `known` of it.
bool can_hold(const Comparison& comparison, std::span<const Comparison> known);

}  // namespace wavesim::analysis
