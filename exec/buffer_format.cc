#include "exec/buffer_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "exec/formats.h"
#include "exec/value.h"
#include "support/text.h"

namespace wavesim::exec {
namespace {

using isa::Family;
using Number = BufferFormat::Number;

// Later chips number a data format's number formats in a run. From LLVM's AMDGPUAsmUtils.cpp.
struct DataFormat {
  uint8_t components, component_bytes, dfmt, first_on_gfx10, first_on_gfx11;
};
constexpr DataFormat kDataFormats[] = {
    {1, 1, 1, 1, 1},    {1, 2, 2, 7, 7},    {2, 1, 3, 14, 14},  {1, 4, 4, 20, 20},
    {2, 2, 5, 23, 23},  {4, 1, 10, 56, 42}, {2, 4, 11, 62, 48}, {4, 2, 12, 65, 51},
    {3, 4, 13, 72, 58}, {4, 4, 14, 75, 61},
};
constexpr std::string_view kNumberNames[] = {"UNORM", "SNORM", "USCALED", "SSCALED",
                                             "UINT",  "SINT",  "",        "FLOAT"};

bool is_signed(Number number) { return static_cast<int>(number) % 2 == 1; }

uint32_t real_bits(double value, bool is_half) {
  return is_half ? encode(kF16, value) : std::bit_cast<uint32_t>(static_cast<float>(value));
}
float real_of(uint32_t bits, bool is_half) {
  return is_half ? from_f16(bits) : std::bit_cast<float>(bits);
}
int64_t integer_of(uint32_t bits, unsigned width, bool has_sign) {
  const int64_t value = bits & low_bits(width);
  return has_sign && has_bit(value, width - 1) ? value - (int64_t{1} << width) : value;
}

}  // namespace

uint32_t BufferFormat::to_register(uint32_t stored, bool d16) const {
  const unsigned width = 8 * component_bytes;
  if (number == Number::real) {
    return (width == 16) == d16 ? stored : real_bits(real_of(stored, width == 16), d16);
  }
  const int64_t value = integer_of(stored, width, is_signed(number));
  if (is_integer()) return value;
  if (number > Number::snorm) return real_bits(value, d16);
  const double largest = low_bits(width - (is_signed(number) ? 1 : 0));
  return real_bits(std::max(value / largest, -1.0), d16);
}

uint32_t BufferFormat::to_memory(uint32_t value, bool d16) const {
  const unsigned width = 8 * component_bytes;
  if (number == Number::real) {
    return (width == 16) == d16 ? value : real_bits(real_of(value, d16), width == 16);
  }
  const double largest = low_bits(width - (is_signed(number) ? 1 : 0));
  double smallest = is_signed(number) ? -largest - 1 : 0;
  double real = is_integer()
                    ? static_cast<double>(integer_of(value, d16 ? 16 : 32, is_signed(number)))
                    : real_of(value, d16);
  if (number <= Number::snorm) {
    real = std::nearbyint(real * largest);
    smallest = std::max(smallest, -largest);
  }
  return std::isnan(real) ? 0 : static_cast<int64_t>(std::clamp(real, smallest, largest));
}

uint32_t BufferFormat::one(bool d16) const { return is_integer() ? 1 : real_bits(1, d16); }

std::optional<BufferFormat> numbered_format(unsigned number, Family family) {
  for (const DataFormat& data : kDataFormats) {
    unsigned nfmt = number / 16;
    if (family >= Family::gfx10_1) {
      const unsigned place =
          number - (family >= Family::gfx11_0 ? data.first_on_gfx11 : data.first_on_gfx10);
      if (place >= (data.component_bytes == 4 ? 3U : 5U + data.component_bytes)) continue;
      nfmt = place + (data.component_bytes == 4 ? 4 : 0);
      if (nfmt == 6) nfmt = 7;
    } else if (number % 16 != data.dfmt || nfmt == 6 || nfmt > 7) {
      continue;
    }
    return BufferFormat{data.components, data.component_bytes, static_cast<Number>(nfmt)};
  }
  return std::nullopt;
}

std::optional<BufferFormat> named_format(std::string_view words) {
  std::string text(words);
  std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ','; }, '_');
  BufferFormat format{.components = 0};
  for (const std::string_view word : split(text, '_')) {
    if (word == "8" || word == "16" || word == "32") {
      ++format.components;
      format.component_bytes = word == "8" ? 1 : word == "16" ? 2 : 4;
    } else if (word[0] <= '9') {
      return std::nullopt;
    } else if (const auto* name = std::ranges::find(kNumberNames, word);
               name != std::end(kNumberNames)) {
      format.number = static_cast<Number>(name - kNumberNames);
    }
  }
  format.components = std::clamp<uint8_t>(format.components, 1, 4);
  return format;
}

unsigned format_number(uint32_t descriptor_word, Family family) {
  const unsigned field = (descriptor_word >> 12U) & (family >= Family::gfx11_0 ? 0x3f : 0x7f);
  return family >= Family::gfx10_1 ? field : field / 8 + 16 * (field % 8);
}

}  // namespace wavesim::exec
