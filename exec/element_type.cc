#include "exec/element_type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "exec/formats.h"
#include "support/error.h"

namespace wavesim::exec {
namespace {

using enum ElementType::Kind;

// NumPy has no bfloat16; ml_dtypes saves it as two raw bytes.
constexpr std::array<ElementType, 13> kTypes = {{
    {"i8", "i1", 1, signed_integer},
    {"u8", "u1", 1, unsigned_integer},
    {"i16", "i2", 2, signed_integer},
    {"u16", "u2", 2, unsigned_integer},
    {"i32", "i4", 4, signed_integer},
    {"u32", "u4", 4, unsigned_integer},
    {"i64", "i8", 8, signed_integer},
    {"u64", "u8", 8, unsigned_integer},
    {"f16", "f2", 2, real},
    {"bf16", "V2", 2, bfloat},
    {"f32", "f4", 4, real},
    {"f64", "f8", 8, real},
    {"hex", "u4", 4, hex},
}};

template <typename Number, typename... Format>
std::string spelled(Number value, Format... format) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format...).ptr};
}

}  // namespace

long double ElementType::value_of(uint64_t bits) const {
  const unsigned unused = 64 - 8 * size;
  switch (kind) {
    case signed_integer: return static_cast<int64_t>(bits << unused) >> unused;
    case bfloat: return from_bf16(bits);
    case real:
      if (size == 8) return std::bit_cast<double>(bits);
      return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : from_f16(bits);
    default: return bits;
  }
}

std::string ElementType::spell(uint64_t bits) const {
  switch (kind) {
    case hex: {
      const std::string digits = spelled(bits, 16);
      return cat("0x", std::string(size_t{2} * size - digits.size(), '0'), digits);
    }
    case unsigned_integer: return spelled(bits);
    case signed_integer: return spelled(static_cast<int64_t>(value_of(bits)));
    default:
      return size == 8 ? spelled(static_cast<double>(value_of(bits)))
                       : spelled(static_cast<float>(value_of(bits)));
  }
}

const ElementType* find_element_type(std::string_view name) {
  const auto* found = std::ranges::find(kTypes, name, &ElementType::name);
  return found != kTypes.end() ? found : nullptr;
}

const ElementType& element_type(std::string_view name) {
  if (const ElementType* type = find_element_type(name)) return *type;
  throw InputError(
      cat('`', name, "` is no type; write hex, i8 to i64, u8 to u64, f16, bf16, f32 or f64"));
}

const ElementType* find_npy_type(std::string_view descriptor) {
  const auto* found = std::ranges::find(kTypes, descriptor.substr(1), &ElementType::npy);
  return found != kTypes.end() ? found : nullptr;
}

}  // namespace wavesim::exec
