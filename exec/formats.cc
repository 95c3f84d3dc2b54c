#include "exec/formats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wavesim::exec {
namespace {

using enum FloatFormat::Specials;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

uint32_t infinity_of(const FloatFormat& format) {
  return ((1U << format.exponent_bits) - 1) << format.mantissa_bits;
}

uint32_t largest_of(const FloatFormat& format) {
  if (format.specials == ieee) return infinity_of(format) - 1;
  return format.sign_bit() - (format.specials == fn ? 2 : 1);
}

// Infinity, or what stands in for it.
uint32_t overflow(const FloatFormat& format, uint32_t sign) {
  return format.specials == fnuz ? format.sign_bit()
                                 : sign | (largest_of(format) + (format.specials == none ? 0 : 1));
}

// `round_up` is given the truncated magnitude, and what was cut off as a fraction of 2^64.
template <typename RoundUp>
uint32_t encode_with(const FloatFormat& format, double value, bool saturate, RoundUp round_up) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint32_t sign = std::signbit(value) ? format.sign_bit() : 0;
  const uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
  if (std::isnan(value) && format.specials == ieee) {
    return sign | infinity_of(format) | 1U << (format.mantissa_bits - 1) |
           static_cast<uint32_t>(fraction >> (52 - format.mantissa_bits));
  }
  if (!std::isfinite(value)) return overflow(format, sign);

  const int biased = static_cast<int>(bits >> 52) & 0x7ff;
  const int exponent = biased - 1023 + format.bias;
  const uint64_t significand = fraction | (biased != 0 ? uint64_t{1} << 52 : 0);
  const int shift = 52 - format.mantissa_bits + std::max(1 - exponent, 0);
  uint64_t magnitude = shift < 64 ? significand >> shift : 0;
  magnitude += static_cast<uint64_t>(std::max(exponent - 1, 0)) << format.mantissa_bits;
  const uint64_t rest = shift < 64 ? significand << (64 - shift)
                                   : significand >> std::min(shift - 64, 63) | (value != 0 ? 1 : 0);
  if (round_up(magnitude, rest)) ++magnitude;

  if (magnitude > largest_of(format)) {
    return saturate ? sign | largest_of(format) : overflow(format, sign);
  }
  return magnitude == 0 && format.specials == fnuz ? 0 : sign | static_cast<uint32_t>(magnitude);
}

}  // namespace

float decode(const FloatFormat& format, uint32_t bits) {
  const bool negative = (bits & format.sign_bit()) != 0;
  const uint32_t magnitude = bits & (format.sign_bit() - 1);
  const uint32_t mantissa = magnitude & ((1U << format.mantissa_bits) - 1);
  const uint32_t sign = negative ? 0x80000000 : 0;
  if (format.specials == fnuz && negative && magnitude == 0) return kNan;
  if (magnitude > largest_of(format)) {
    return std::bit_cast<float>(sign | 0x7f800000 | mantissa << (23 - format.mantissa_bits));
  }
  const int exponent = static_cast<int>(magnitude >> format.mantissa_bits);
  const uint32_t significand = mantissa | (exponent != 0 ? 1U << format.mantissa_bits : 0);
  const int scale = std::max(exponent, 1) - format.bias - format.mantissa_bits;
  const auto unit = std::bit_cast<double>(static_cast<uint64_t>(scale + 1023) << 52);
  return static_cast<float>(negative ? -(significand * unit) : significand * unit);
}

uint32_t encode(const FloatFormat& format, double value, Rounding rounding, bool saturate) {
  if (rounding == Rounding::nearest_even) {
    return encode_with(format, value, saturate, [](uint64_t magnitude, uint64_t rest) {
      return (rest | (magnitude & 1)) > uint64_t{1} << 63;
    });
  }
  const bool away = rounding == (std::signbit(value) ? Rounding::down : Rounding::up);
  return encode_with(format, value, saturate || !away,
                     [away](uint64_t, uint64_t rest) { return away && rest != 0; });
}

uint32_t encode_stochastic(const FloatFormat& format, double value, uint32_t random,
                           bool saturate) {
  return encode_with(format, value, saturate, [random](uint64_t, uint64_t rest) {
    return (rest >> 32) + random > std::numeric_limits<uint32_t>::max();
  });
}

float from_e8m0(uint32_t bits) {
  bits &= 0xff;
  return bits == 0xff ? kNan : std::bit_cast<float>(bits == 0 ? 1U << 22 : bits << 23);
}

}  // namespace wavesim::exec
