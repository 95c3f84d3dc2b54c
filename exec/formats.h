// Floating-point formats narrower than f32.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace wavesim::exec {

// In the order of MODE's field.
enum class Rounding : uint8_t { nearest_even, up, down, toward_zero };

struct FloatFormat {
  enum class Specials : uint8_t {
    ieee,  // The highest exponent holds infinity and NaNs.
    fn,    // No infinity; all ones is NaN.
    fnuz,  // No infinity and no negative zero, whose pattern is NaN.
    none,
  };

  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  constexpr int width() const { return 1 + exponent_bits + mantissa_bits; }
  constexpr uint32_t sign_bit() const { return 1U << (width() - 1); }
};

// Sources: IEEE 754, the OCP 8-bit and Microscaling specifications, and the CDNA3 manual (FNUZ).
inline constexpr FloatFormat kF16{5, 10, 15, FloatFormat::Specials::ieee};
inline constexpr FloatFormat kBf16{8, 7, 127, FloatFormat::Specials::ieee};
inline constexpr FloatFormat kFp8{4, 3, 7, FloatFormat::Specials::fn};
inline constexpr FloatFormat kBf8{5, 2, 15, FloatFormat::Specials::ieee};
inline constexpr FloatFormat kFp8Fnuz{4, 3, 8, FloatFormat::Specials::fnuz};  // gfx942
inline constexpr FloatFormat kBf8Fnuz{5, 2, 16, FloatFormat::Specials::fnuz};
inline constexpr FloatFormat kFp6{2, 3, 1, FloatFormat::Specials::none};
inline constexpr FloatFormat kBf6{3, 2, 3, FloatFormat::Specials::none};
inline constexpr FloatFormat kFp4{2, 1, 1, FloatFormat::Specials::none};

// Exact. Bits above the format's width are ignored.
float decode(const FloatFormat& format, uint32_t bits);

// Rounds once. With `saturate`, a finite value that is too large gives the largest finite one.
uint32_t encode(const FloatFormat& format, double value, Rounding rounding = Rounding::nearest_even,
                bool saturate = false);

// Adds the top bits of `random` below the last place that is kept, and then truncates.
uint32_t encode_stochastic(const FloatFormat& format, double value, uint32_t random, bool saturate);

// The step of v_prng_b32, which stochastic conversions take from one element to the next.
constexpr uint32_t next_random(uint32_t state) { return state << 1 ^ (state >> 31) * 197; }

// The two commonest, without branches, for loops that are to be vectorized.
inline float from_bf16(uint32_t bits) { return std::bit_cast<float>(bits << 16); }
inline float from_f16(uint32_t bits) {
  const uint32_t shifted = (bits & 0x7fff) << 13;
  const float subnormal = static_cast<float>(static_cast<int32_t>(bits & 0x3ff)) * 0x1p-24F;
  const uint32_t rebiased = shifted + (shifted >= 0x0f800000 ? 0x70000000 : 0x38000000);
  const uint32_t is_subnormal = shifted < 0x00800000 ? ~0U : 0;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(subnormal) & is_subnormal) |
                              (rebiased & ~is_subnormal) | (bits & 0x8000) << 16);
}

// These round to nearest even, which must also be the host's mode.
inline uint32_t to_bf16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}
inline uint32_t to_f16(double value) {
  const auto top = static_cast<int32_t>(std::bit_cast<uint64_t>(value) >> 32);
  const int32_t exponent = std::clamp((top >> 20) & 0x7ff, 1023 - 14, 1023 + 16);
  // The last place of this sum is that of the f16, so the addition does the rounding.
  const double sum = std::min(std::fabs(value), 65536.0) +
                     std::bit_cast<double>(static_cast<uint64_t>(exponent + 52 - 10) << 52);
  const uint32_t size =
      ((exponent - (1023 - 14)) << 10) + static_cast<uint32_t>(std::bit_cast<uint64_t>(sum));
  return ((top >> 16) & 0x8000) | (std::isnan(value) ? 0x7e00 | ((top >> 10) & 0x3ff) : size);
}

// A Microscaling scale: 2 to the power of (bits - 127), or NaN for 255.
float from_e8m0(uint32_t bits);

}  // namespace wavesim::exec
