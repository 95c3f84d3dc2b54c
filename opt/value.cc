#include "opt/value.h"

#include <array>
#include <bit>
#include <charconv>
#include <string_view>
#include <utility>

#include "isa/encodable.h"
#include "support/text.h"

namespace wavesim::opt {
namespace {

using Kind = isa::Argument::Kind;

bool strip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

std::optional<Value> read_registers(const isa::Argument& argument) {
  if (argument.half != isa::Half::both || argument.zero_flag || argument.numbered ||
      argument.range.file() == isa::RegisterFile::scc) {
    return std::nullopt;
  }
  Value value = Value::of(argument.range);
  std::string_view text = argument.text;
  value.negated = strip(text, "-") || strip(text, "neg(");
  value.absolute = strip(text, "|") || strip(text, "abs(");
  const std::string_view name = text.substr(0, text.find_first_of("[|)"));
  if (name.empty() || name.find_first_of("(-") != std::string_view::npos) return std::nullopt;
  return value;
}

std::optional<Value> read_constant(const isa::Argument& argument) {
  for (const std::string_view wrapper : {"neg", "abs", "sext", "lit", "|"}) {
    if (argument.text.find(wrapper) != std::string_view::npos) return std::nullopt;
  }
  const std::optional<uint32_t> bits = isa::bits_of(argument);
  return bits ? std::optional(Value::of(*bits)) : std::nullopt;
}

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

std::optional<Value> read_value(const isa::Argument& argument) {
  switch (argument.kind) {
    case Kind::registers: return read_registers(argument);
    case Kind::integer:
    case Kind::real: return read_constant(argument);
    case Kind::off:
    case Kind::null: return Value{};
    default: return std::nullopt;
  }
}

std::string spell(const Value& value) {
  if (value.constant) return spell_constant(*value.constant);
  if (value.range.empty()) return "null";
  const std::string_view bar = value.absolute ? "|" : "";
  return cat(value.negated ? "-" : "", bar, isa::name_of(value.range), bar);
}

std::string hexadecimal(uint32_t bits) {
  std::array<char, 8> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), bits, 16).ptr;
  return cat("0x", std::string_view(digits.data(), end));
}

}  // namespace wavesim::opt
