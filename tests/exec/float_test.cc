// Floating-point results against the host's, and the narrow formats against their definitions.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "exec/formats.h"
#include "tests/exec/snippet.h"

namespace wavesim::exec {
namespace {

// One of the edges of the range, or anything; with a full mantissa, or one that divides evenly.
template <typename T>
T sample(std::mt19937_64& random) {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  constexpr int kMantissa = std::numeric_limits<T>::digits - 1;
  constexpr uint64_t kExponents = 2 * std::numeric_limits<T>::max_exponent;
  const uint64_t exponents[] = {random() % 3, kExponents - 1 - random() % 4, random() % 64,
                                kExponents / 2 - 30 + random() % 60, random() % kExponents};
  const uint64_t exponent = exponents[random() % std::size(exponents)];
  const uint64_t shift = random() % 3 == 0 ? random() % (kMantissa + 1) : 0;
  uint64_t mantissa = random() & low_bits(kMantissa);
  mantissa = random() % 2 == 0 ? mantissa >> shift : mantissa >> shift << shift;
  return std::bit_cast<T>(
      static_cast<Bits>((random() % 2 * kExponents + exponent) << kMantissa | mantissa));
}

// The operands are in v[0:1] and v[2:3], and the result comes back in the first.
template <typename T, typename Host>
void expect_as_on_host(std::string_view code, Host host) {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  Snippet snippet("gfx900");
  const std::vector<AluInstruction> prepared = snippet.prepare(code);
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::array<std::array<T, 2>, kMaxLanes> operands{};
    for (int lane = 0; lane < kMaxLanes; ++lane) {
      for (int i = 0; i < 2; ++i) {
        const Scalar bits = Scalar::of(std::bit_cast<Bits>(operands[lane][i] = sample<T>(random)));
        snippet.vgpr(2 * i).set_lane(lane, bits);
        snippet.vgpr(2 * i + 1).set_lane(lane, bits.dword(1));
      }
    }
    for (const AluInstruction& instruction : prepared) instruction.execute(snippet.wave);
    for (int lane = 0; lane < kMaxLanes; ++lane) {
      const auto [a, b] = operands[lane];
      const auto bits = static_cast<Bits>(
          Scalar::join(snippet.vgpr(0).lane(lane), snippet.vgpr(1).lane(lane)).bits);
      if (std::isnan(host(a, b)) && std::isnan(std::bit_cast<T>(bits))) continue;
      ASSERT_EQ(bits, std::bit_cast<Bits>(host(a, b))) << std::hexfloat << a << ", " << b;
    }
  }
}

TEST(Division, OfFloatsIsCorrectlyRounded) {
  expect_as_on_host<float>(
      "v_div_scale_f32 v4, s[0:1], v2, v2, v0; v_div_scale_f32 v5, vcc, v0, v2, v0; v_rcp_f32 v6, "
      "v4;"
      "v_fma_f32 v7, -v4, v6, 1.0; v_fma_f32 v6, v7, v6, v6; v_mul_f32 v7, v5, v6;"
      "v_fma_f32 v8, -v4, v7, v5; v_fma_f32 v7, v8, v6, v7; v_fma_f32 v8, -v4, v7, v5;"
      "v_div_fmas_f32 v8, v8, v6, v7; v_div_fixup_f32 v0, v8, v2, v0",
      [](float a, float b) { return a / b; });
}

TEST(Division, OfDoublesIsCorrectlyRounded) {
  expect_as_on_host<double>(
      "v_div_scale_f64 v[4:5], s[0:1], v[2:3], v[2:3], v[0:1];"
      "v_div_scale_f64 v[6:7], vcc, v[0:1], v[2:3], v[0:1]; v_rcp_f64 v[8:9], v[4:5];"
      "v_fma_f64 v[10:11], -v[4:5], v[8:9], 1.0; v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9];"
      "v_fma_f64 v[10:11], -v[4:5], v[8:9], 1.0; v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9];"
      "v_mul_f64 v[10:11], v[6:7], v[8:9]; v_fma_f64 v[4:5], -v[4:5], v[10:11], v[6:7];"
      "v_div_fmas_f64 v[4:5], v[4:5], v[8:9], v[10:11];"
      "v_div_fixup_f64 v[0:1], v[4:5], v[2:3], v[0:1]",
      [](double a, double b) { return a / b; });
}

TEST(SquareRoot, OfFloatsIsCorrectlyRounded) {
  expect_as_on_host<float>(
      "v_mul_f32 v1, 0x4f800000, v0; v_cmp_gt_f32 vcc, 0xf800000, v0; v_cndmask_b32 v0, v0, v1, "
      "vcc;"
      "v_sqrt_f32 v1, v0; v_add_u32 v2, -1, v1; v_add_u32 v3, 1, v1;"
      "v_fma_f32 v4, -v2, v1, v0; v_fma_f32 v5, -v3, v1, v0;"
      "v_cmp_ge_f32 s[0:1], 0, v4; v_cndmask_b32 v1, v1, v2, s[0:1];"
      "v_cmp_lt_f32 s[0:1], 0, v5; v_cndmask_b32 v1, v1, v3, s[0:1];"
      "v_mul_f32 v2, 0x37800000, v1; v_cndmask_b32 v1, v1, v2, vcc;"
      "v_mov_b32 v2, 0x260; v_cmp_class_f32 vcc, v0, v2; v_cndmask_b32 v0, v1, v0, vcc",
      [](float a, float) { return std::sqrt(a); });
}

TEST(SquareRoot, OfDoublesIsCorrectlyRounded) {
  expect_as_on_host<double>(
      "v_cmp_gt_f64 vcc, 0x10000000, v[0:1]; v_mov_b32 v2, 256; v_cndmask_b32 v8, 0, v2, vcc;"
      "v_ldexp_f64 v[0:1], v[0:1], v8; v_rsq_f64 v[2:3], v[0:1];"
      "v_mul_f64 v[4:5], v[0:1], v[2:3]; v_mul_f64 v[2:3], v[2:3], 0.5;"
      "v_fma_f64 v[6:7], -v[2:3], v[4:5], 0.5;"
      "v_fma_f64 v[4:5], v[4:5], v[6:7], v[4:5]; v_fma_f64 v[2:3], v[2:3], v[6:7], v[2:3];"
      "v_fma_f64 v[6:7], -v[4:5], v[4:5], v[0:1]; v_fma_f64 v[4:5], v[6:7], v[2:3], v[4:5];"
      "v_fma_f64 v[6:7], -v[4:5], v[4:5], v[0:1]; v_fma_f64 v[4:5], v[6:7], v[2:3], v[4:5];"
      "v_lshrrev_b32 v8, 1, v8; v_sub_u32 v8, 0, v8; v_ldexp_f64 v[4:5], v[4:5], v8;"
      "v_mov_b32 v2, 0x260; v_cmp_class_f64 vcc, v[0:1], v2;"
      "v_cndmask_b32 v0, v4, v0, vcc; v_cndmask_b32 v1, v5, v1, vcc",
      [](double a, double) { return std::sqrt(a); });
}

TEST(Formats, HaveTheirPublishedLimits) {
  const std::pair<FloatFormat, float> largest[] = {
      {kF16, 65504},     {kFp8, 448}, {kBf8, 57344}, {kFp8Fnuz, 240},
      {kBf8Fnuz, 57344}, {kFp6, 7.5}, {kBf6, 28},    {kFp4, 6}};
  for (const auto& [format, limit] : largest) {
    EXPECT_EQ(decode(format, encode(format, 1e9, Rounding::nearest_even, true)), limit);
  }
  EXPECT_EQ(encode(kF16, 65520), 0x7c00U);
  EXPECT_EQ(encode(kFp8, 480), 0x7fU);
  EXPECT_EQ(encode(kFp8Fnuz, 256), 0x80U);
  EXPECT_EQ(encode(kFp8Fnuz, -1e-9), 0U);
  EXPECT_EQ(from_e8m0(0), 0x1p-127F);
}

TEST(Formats, RoundBetweenEveryPairOfNeighbors) {
  for (const FloatFormat& format :
       {kF16, kBf16, kFp8, kBf8, kFp8Fnuz, kBf8Fnuz, kFp6, kBf6, kFp4}) {
    for (uint32_t low = 0; low + 1 < format.sign_bit() && std::isfinite(decode(format, low + 1));
         ++low) {
      const double middle = (double{decode(format, low)} + decode(format, low + 1)) / 2;
      ASSERT_EQ(encode(format, decode(format, low), Rounding::up), low);
      ASSERT_EQ(encode(format, middle), low + low % 2);
      ASSERT_EQ(encode(format, std::nextafter(middle, 0)), low);
      ASSERT_EQ(encode(format, std::nextafter(middle, 2 * middle)), low + 1);
      ASSERT_EQ(encode(format, middle, Rounding::toward_zero), low);
      ASSERT_EQ(encode(format, -middle, Rounding::down), format.sign_bit() | (low + 1));
    }
  }
}

TEST(Formats, FastConversionsAgreeWithTheGeneralOnes) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    ASSERT_EQ(std::bit_cast<uint32_t>(from_f16(bits)), std::bit_cast<uint32_t>(decode(kF16, bits)));
    // Halfway between two values of f16 or bf16, and just off it.
    for (const uint32_t rest : {0x0000U, 0x0001U, 0xffffU}) {
      const auto value = std::bit_cast<float>(bits << 16 | rest);
      const auto tie = std::bit_cast<float>((bits << 16 | 0x8000) + static_cast<int16_t>(rest));
      const auto f16_tie = std::bit_cast<float>((bits << 16 | 0x3000) + static_cast<int16_t>(rest));
      ASSERT_EQ(to_f16(value), encode(kF16, value)) << value;
      ASSERT_EQ(to_f16(f16_tie), encode(kF16, f16_tie)) << f16_tie;
      ASSERT_EQ(to_bf16(tie), encode(kBf16, tie)) << tie;
    }
  }
}

}  // namespace
}  // namespace wavesim::exec
