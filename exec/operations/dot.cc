// Dot products. The manuals do not say how the float ones round; here they round once.
#include "exec/operations/table.h"

namespace wavesim::exec {
namespace {

using enum Type;
using U = uint32_t;

// Bit n of `is_signed` is for source n.
Exact integer_dot(U a, U b, int64_t sum, int width, unsigned is_signed) {
  const auto element = [width](U packed, int shift, bool sign_extends) {
    const U top = packed << (32 - width - shift);
    return sign_extends ? int64_t{static_cast<int32_t>(top) >> (32 - width)} : top >> (32 - width);
  };
  for (int shift = 0; shift < 32; shift += width) {
    sum += element(a, shift, has_bit(is_signed, 0)) * element(b, shift, has_bit(is_signed, 1));
  }
  return {sum};
}

double byte_dot(const FloatFormat& of_a, U a, const FloatFormat& of_b, U b, double sum) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += double{decode(of_a, a >> shift)} * decode(of_b, b >> shift);
  }
  return sum;
}

}  // namespace

void add_dot_operations(OperationTable& t) {
  using enum Denormals;
  using Sum = int64_t;
  // clang-format off
  t.add<i32, u32, u32, i32>("dot2_i32_i16 dot2c_i32_i16",
      [](U a, U b, Sum c) { return integer_dot(a, b, c, 16, 3); });
  t.add<u32, u32, u32, u32>("dot2_u32_u16",
      [](U a, U b, Sum c) { return integer_dot(a, b, c, 16, 0); });
  t.add<i32, u32, u32, i32>("dot4_i32_i8 dot4c_i32_i8",
      [](U a, U b, Sum c) { return integer_dot(a, b, c, 8, 3); });
  t.add<u32, u32, u32, u32>("dot4_u32_u8",
      [](U a, U b, Sum c) { return integer_dot(a, b, c, 8, 0); });
  t.add<i32, u32, u32, i32>("dot8_i32_i4 dot8c_i32_i4",
      [](U a, U b, Sum c) { return integer_dot(a, b, c, 4, 3); });
  t.add<u32, u32, u32, u32>("dot8_u32_u4",
      [](U a, U b, Sum c) { return integer_dot(a, b, c, 4, 0); });
  t.add<i32, u32, u32, i32>("dot4_i32_iu8",
      [](U a, U b, Sum c, const Control& k) { return integer_dot(a, b, c, 8, k.immediate); });
  t.add<i32, u32, u32, i32>("dot8_i32_iu4",
      [](U a, U b, Sum c, const Control& k) { return integer_dot(a, b, c, 4, k.immediate); });

  const auto halves = [](U a, U b, double c) {
    return c + from_f16(a) * from_f16(b) + from_f16(a >> 16) * from_f16(b >> 16);
  };
  const auto brains = [](U a, U b, double c) {
    return c + double{from_bf16(a)} * from_bf16(b) +
           double{from_bf16(a >> 16)} * from_bf16(b >> 16);
  };
  t.add<f32, f16_pair, f16_pair, f32>("dot2_f32_f16 dot2c_f32_f16 dot2acc_f32_f16",
      halves).with(kept);
  t.add<f16, f16_pair, f16_pair, f16>("dot2_f16_f16", halves).with(kept);
  t.add<f32, bf16_pair, bf16_pair, f32>("dot2_f32_bf16 dot2c_f32_bf16 dot2acc_f32_bf16",
      brains).with(kept);
  t.add<bf16, bf16_pair, bf16_pair, bf16>("dot2_bf16_bf16", brains).with(flushed);

  t.add<f32, u32, u32, f32>("dot4_f32_fp8_fp8",
      [](U a, U b, double c) { return byte_dot(kFp8, a, kFp8, b, c); }).with(kept);
  t.add<f32, u32, u32, f32>("dot4_f32_fp8_bf8",
      [](U a, U b, double c) { return byte_dot(kFp8, a, kBf8, b, c); }).with(kept);
  t.add<f32, u32, u32, f32>("dot4_f32_bf8_fp8",
      [](U a, U b, double c) { return byte_dot(kBf8, a, kFp8, b, c); }).with(kept);
  t.add<f32, u32, u32, f32>("dot4_f32_bf8_bf8",
      [](U a, U b, double c) { return byte_dot(kBf8, a, kBf8, b, c); }).with(kept);
  // clang-format on
}

}  // namespace wavesim::exec
