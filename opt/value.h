// One operand of an instruction that the optimizer understands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/fields.h"
#include "isa/registers.h"

namespace wavesim::opt {

inline constexpr uint32_t kSignBit = 0x80000000;

struct Value {
  isa::RegisterRange range;          // With no constant either, it is `off` or `null`.
  std::optional<uint32_t> constant;  // A 64-bit operand extends the sign.
  bool absolute = false;
  bool negated = false;  // After `absolute`.

  static Value of(isa::RegisterRange range) { return {.range = range}; }
  static Value of(uint32_t bits) { return {.constant = bits}; }

  bool is_nothing() const { return range.empty() && !constant; }
  bool is_vgpr() const { return !range.empty() && range.file() == isa::RegisterFile::vgpr; }
  bool has_modifiers() const { return absolute || negated; }
  bool operator==(const Value&) const = default;
};

// `inner`, read through the neg and abs of `outer`.
Value with_modifiers_of(const Value& outer, Value inner);

// Whether these registers only hold data. Writing any other, such as M0 or EXEC, has effects.
bool is_general(isa::RegisterRange range);

// None for symbols, register halves, special sources and constants with modifiers.
std::optional<Value> read_value(const isa::OperandField& operand);

std::string spell(const Value& value);

}  // namespace wavesim::opt
