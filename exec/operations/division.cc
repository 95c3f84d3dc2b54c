// The steps of a correctly rounded division, and of the reduction of a large angle.
#include "exec/operations/float_bits.h"
#include "exec/operations/table.h"

namespace wavesim::exec {
namespace {

using enum Type;

template <typename T>
using Limits = std::numeric_limits<T>;

// The power of two by which operands are moved away from the ends of the range.
template <typename T>
constexpr int kScale = sizeof(T) == 4 ? 64 : 128;

// `value` is the numerator or the denominator. The flag says that only one of the two is scaled,
// so that div_fmas has to scale the quotient back. The manuals scale a huge denominator up when the
// quotient is denormal, which would overflow; here it goes down. They also leave the flag clear
// for a zero operand and for the smallest normal quotients, where tinygrad's tests have it set.
template <typename T>
WithFlag<T> div_scale(T value, T denominator, T numerator) {
  constexpr int kMaxExponentGap = sizeof(T) == 4 ? 96 : 768;
  constexpr int kTinyExponent = sizeof(T) == 4 ? 23 : 53;
  if (numerator == 0 || denominator == 0) return {invalid<T>(), true};
  const T up = std::ldexp(value, kScale<T>);
  const T down = std::ldexp(value, -kScale<T>);
  const T size = std::fabs(denominator);
  const int gap = biased_exponent(numerator) - biased_exponent(denominator);
  if (gap >= kMaxExponentGap) {
    return {value == denominator ? up : value, true};
  }
  if (size < Limits<T>::min()) return {up, false};
  const bool is_quotient_denormal =
      gap < Limits<T>::min_exponent || std::fabs(numerator) / Limits<T>::min() < size;
  if (size > 1 / Limits<T>::min()) {
    return {!is_quotient_denormal || value == denominator ? down : value, is_quotient_denormal};
  }
  if (is_quotient_denormal) return {value == numerator ? up : value, true};
  return {biased_exponent(numerator) <= kTinyExponent ? up : value, false};
}

// The scaling comes before the one rounding. `c` is the quotient so far, and its size tells which
// way div_scale went.
template <typename T>
T div_fmas(T a, T b, T c, bool is_scaled, const Control& control) {
  const T sum = std::fma(a, b, c);
  if (!is_scaled) return sum;
  if (std::fabs(c) >= 2) return std::ldexp(sum, kScale<T>);
  const T result = std::ldexp(sum, -kScale<T>);
  const T lost = sum - std::ldexp(result, kScale<T>);
  const bool is_tie = control.rounding == Rounding::nearest_even &&
                      std::fabs(lost) == std::ldexp(Limits<T>::denorm_min(), kScale<T> - 1);
  if (!is_tie) return result;
  // What the first rounding dropped breaks the tie.
  const T dropped = std::fma(a, b, c - sum);
  if (dropped == 0 || std::signbit(dropped) != std::signbit(lost)) return result;
  return result + std::copysign(Limits<T>::denorm_min(), lost);
}

template <typename T>
T div_fixup(T quotient, T denominator, T numerator) {
  constexpr int kUnderflowGap = sizeof(T) == 4 ? -150 : -1075;
  if (std::isnan(numerator)) return quieted(numerator);
  if (std::isnan(denominator)) return quieted(denominator);
  if ((numerator == 0 && denominator == 0) || (std::isinf(numerator) && std::isinf(denominator))) {
    return invalid<T>();
  }
  T size = std::fabs(quotient);
  if (numerator == 0 || std::isinf(denominator) ||
      biased_exponent(numerator) - biased_exponent(denominator) < kUnderflowGap) {
    size = 0;
  } else if (denominator == 0 || std::isinf(numerator) || std::isnan(quotient)) {
    size = Limits<T>::infinity();  // The steps before give NaN when the quotient overflows.
  }
  return std::signbit(numerator) != std::signbit(denominator) ? -size : size;
}

// The first 1201 bits of 2/pi after the point.
constexpr uint64_t kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

// 53 of those bits, from where they begin to matter for an angle of this size.
double trig_preop(double angle, uint32_t segment) {
  const int exponent = biased_exponent(angle);
  const int first = static_cast<int>(segment & 31) * 53 + std::max(exponent - 1077, 0);
  const auto word = [](size_t index) {
    return index < std::size(kTwoOverPi) ? kTwoOverPi[index] : 0;
  };
  const int shift = first % 64;
  const uint64_t bits = word(first / 64) << shift | word(first / 64 + 1) >> 1 >> (63 - shift);
  return std::ldexp(static_cast<double>(bits >> 11), -53 - first + (exponent >= 1968 ? 128 : 0));
}

}  // namespace

void add_division_operations(OperationTable& t) {
  // clang-format off
  const auto fmas = [](auto a, auto b, auto c, bool is_scaled, const Control& k) {
      return div_fmas(a, b, c, is_scaled, k); };
  t.ternary<f32, f64>("div_scale_*", [](auto a, auto b, auto c) { return div_scale(a, b, c); });
  t.add<f32, f32, f32, f32, flag>("div_fmas_f32", fmas);
  t.add<f64, f64, f64, f64, flag>("div_fmas_f64", fmas);
  t.ternary<f16, f32, f64>("div_fixup_* div_fixup_legacy_*",
      [](auto a, auto b, auto c) { return div_fixup(a, b, c); });
  t.add<f64, f64, u32>("trig_preop_f64", [](double a, uint32_t b) { return trig_preop(a, b); });
  // clang-format on
}

}  // namespace wavesim::exec
