// Conversions among integers and floats of 16 bits and more.
#include "exec/operations/float_bits.h"
#include "exec/operations/table.h"

namespace wavesim::exec {
namespace {

using enum Type;
using U = uint32_t;

// Truncates and saturates; NaN gives 0.
template <typename Integer>
Integer to_integer(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

// [-1, 1] or [0, 1] to the whole range of the integer.
template <typename Integer>
Integer normalized(double value) {
  const double scaled = std::clamp(value, -1.0, 1.0) * std::numeric_limits<Integer>::max();
  return to_integer<Integer>(scaled - std::remainder(scaled, 1.0));
}

U pack(U low, U high) { return (low & 0xffff) | high << 16; }

U pack_f16(float low, float high, Rounding rounding, bool saturate = false) {
  return pack(encode(kF16, low, rounding, saturate), encode(kF16, high, rounding, saturate));
}

U insert_byte(float value, U position, U old) {
  const U shift = 8 * (position & 3);
  return (old & ~(0xffU << shift)) | U{to_integer<uint8_t>(std::nearbyint(value))} << shift;
}

}  // namespace

void add_conversion_operations(OperationTable& t) {
  using enum Rounding;
  using enum Spread;
  // clang-format off
  const auto same = [](auto a) { return a; };
  const auto widened = [](double a) { return a; };
  t.add<f16, f32>("cvt_f16_f32", same);
  t.add<f16, i16>("cvt_f16_i16", same);
  t.add<f16, u16>("cvt_f16_u16", same);
  t.add<f32, f16>("cvt_f32_f16 cvt_hi_f32_f16",
      [](float a) { return std::isnan(a) ? quieted(a) : a; });
  t.add<f32, bf16>("cvt_f32_bf16", same).with(Denormals::kept);
  t.add<f32, f64>("cvt_f32_f64", same);
  t.add<f32, i32>("cvt_f32_i32", same);
  t.add<f32, u32>("cvt_f32_u32", widened);
  t.add<f64, f32>("cvt_f64_f32", same);
  t.add<f64, i32>("cvt_f64_i32", same);
  t.add<f64, u32>("cvt_f64_u32", same);
  t.add<f32, u32>("cvt_f32_ubyte0 cvt_f32_ubyte1 cvt_f32_ubyte2 cvt_f32_ubyte3",
      [](U a) { return static_cast<int32_t>(a & 0xff); });
  t.add<f32, u32>("cvt_off_f32_i4",
      [](U a) { return (static_cast<int32_t>(a << 28) >> 28) / 16.0; });

  const auto to_i32 = [](double a) { return to_integer<int32_t>(a); };
  const auto to_u32 = [](double a) { return to_integer<U>(a); };
  t.add<i32, f32>("cvt_i32_f32", to_i32);
  t.add<i32, f64>("cvt_i32_f64", to_i32);
  t.add<u32, f32>("cvt_u32_f32", to_u32);
  t.add<u32, f64>("cvt_u32_f64", to_u32);
  t.add<i16, f16>("cvt_i16_f16", [](double a) { return to_integer<int16_t>(a); });
  t.add<u16, f16>("cvt_u16_f16", [](double a) { return to_integer<uint16_t>(a); });
  t.add<i32, f32>("cvt_flr_i32_f32 cvt_floor_i32_f32",
      [](double a) { return to_integer<int32_t>(std::floor(a)); });
  t.add<i32, f32>("cvt_rpi_i32_f32 cvt_nearest_i32_f32",
      [](double a) { return to_integer<int32_t>(std::floor(a + 0.5)); });
  t.add<i16, f16>("cvt_norm_i16_f16", [](double a) { return normalized<int16_t>(a); });
  t.add<u16, f16>("cvt_norm_u16_f16", [](double a) { return normalized<uint16_t>(a); });

  const auto snorm = [](double a, double b) {
      return pack(normalized<int16_t>(a), normalized<int16_t>(b)); };
  const auto unorm = [](double a, double b) {
      return pack(normalized<uint16_t>(a), normalized<uint16_t>(b)); };
  t.add<u32, f16, f16>("cvt_pknorm_i16_* cvt_pk_norm_i16_*", snorm).spreads(halves);
  t.add<u32, f32, f32>("cvt_pknorm_i16_* cvt_pk_norm_i16_*", snorm).spreads(halves);
  t.add<u32, f16, f16>("cvt_pknorm_u16_* cvt_pk_norm_u16_*", unorm).spreads(halves);
  t.add<u32, f32, f32>("cvt_pknorm_u16_* cvt_pk_norm_u16_*", unorm).spreads(halves);
  const auto pack_i16 = [](double a, double b) {
      return pack(to_integer<int16_t>(a), to_integer<int16_t>(b)); };
  const auto pack_u16 = [](double a, double b) {
      return pack(to_integer<uint16_t>(a), to_integer<uint16_t>(b)); };
  t.add<u32, i32, i32>("cvt_pk_i16_i32", pack_i16).spreads(halves);
  t.add<u32, f32, f32>("cvt_pk_i16_f32", pack_i16).spreads(halves);
  t.add<u32, u32, u32>("cvt_pk_u16_u32", pack_u16).spreads(halves);
  t.add<u32, f32, f32>("cvt_pk_u16_f32", pack_u16).spreads(halves);
  t.add<u32, f32, u32, u32>("cvt_pk_u8_f32 cvt_pkaccum_u8_f32",
      [](float a, U b, U c) { return insert_byte(a, b, c); });
  t.add<f16_pair, f32, f32>("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32",
      [](float a, float b) { return pack_f16(a, b, toward_zero); }).spreads(halves);
  t.add<f16_pair, f32, f32>("cvt_pk_f16_f32", [](float a, float b, const Control& k) {
    return k.rounding == nearest_even && !k.saturates_f16 ? pack(to_f16(a),
        to_f16(b)) : pack_f16(a, b, nearest_even, k.saturates_f16);
  }).spreads(halves);
  t.add<bf16_pair, f32, f32>("cvt_pk_bf16_f32",
      [](float a, float b) { return pack(to_bf16(a), to_bf16(b)); }).spreads(halves);
  // clang-format on
}

}  // namespace wavesim::exec
