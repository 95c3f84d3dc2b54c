#include "opt/value.h"

#include <array>
#include <bit>
#include <string_view>
#include <utility>

#include "isa/encodable.h"
#include "support/text.h"

namespace wavesim::opt {
namespace {

std::string spell_constant(uint32_t bits) {
  constexpr auto kReals = std::to_array<std::pair<float, std::string_view>>(
      {{0.5F, "0.5"}, {1.0F, "1.0"}, {2.0F, "2.0"}, {4.0F, "4.0"}});
  const auto integer = static_cast<int32_t>(bits);
  if (integer >= -16 && integer <= 64) return cat(integer);
  for (const auto& [real, text] : kReals) {
    if (std::bit_cast<uint32_t>(real) == (bits & ~kSignBit)) {
      return cat(integer < 0 ? "-" : "", text);
    }
  }
  return hexadecimal(bits);
}

}  // namespace

Value with_modifiers_of(const Value& outer, Value inner) {
  if (inner.constant) {
    if (outer.absolute) *inner.constant &= ~kSignBit;
    if (outer.negated) *inner.constant ^= kSignBit;
    return inner;
  }
  inner.negated = outer.absolute ? outer.negated : inner.negated != outer.negated;
  inner.absolute = inner.absolute || outer.absolute;
  return inner;
}

bool is_general(isa::RegisterRange range) {
  return !range.empty() && (range.is_vector() || range.end() <= isa::reg::kVcc + 2);
}

std::optional<Value> read_value(const isa::OperandField& operand) {
  using Kind = isa::Argument::Kind;
  if (operand.omitted || operand.sext || operand.lit || operand.zero_flag || operand.numbered ||
      operand.half != isa::Half::both) {
    return std::nullopt;
  }
  if (operand.kind == Kind::off || operand.kind == Kind::null) return Value{};
  if (operand.kind == Kind::registers && operand.range.file() != isa::RegisterFile::scc) {
    return Value{.range = operand.range, .absolute = operand.abs, .negated = operand.neg};
  }
  const std::optional<uint32_t> bits = isa::bits_of(operand);
  return bits && !operand.abs && !operand.neg ? std::optional(Value::of(*bits)) : std::nullopt;
}

std::string spell(const Value& value) {
  if (value.constant) return spell_constant(*value.constant);
  if (value.range.empty()) return "null";
  const std::string_view bar = value.absolute ? "|" : "";
  return cat(value.negated ? "-" : "", bar, isa::name_of(value.range), bar);
}

}  // namespace wavesim::opt
