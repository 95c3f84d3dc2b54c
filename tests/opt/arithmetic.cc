#include "tests/opt/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>

namespace wavesim::test {
namespace {

using U = uint32_t;
using Wide = uint64_t;
using opt::Denormals;

constexpr U kSign = 0x80000000;
constexpr U kQuiet = 0x00400000;
constexpr U kDefaultNan = 0xffc00000;

int32_t sign(U bits) { return static_cast<int32_t>(bits); }
float real(U bits) { return std::bit_cast<float>(bits); }
U bits(float value) { return std::bit_cast<U>(value); }
bool is_nan(U value) { return std::isnan(real(value)); }
U flushed(U value) { return (value & 0x7f800000) == 0 ? value & kSign : value; }
Wide with_flag(U value, bool flag) { return Wide{flag} << 32U | value; }

template <typename Number>
Number median(Number a, Number b, Number c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

U reversed(U value) {
  U result = 0;
  for (int i = 0; i < 32; ++i, value >>= 1U) result = result << 1U | (value & 1U);
  return result;
}

Wide signed_result(int64_t exact) {
  return with_flag(static_cast<U>(exact), exact != static_cast<int32_t>(exact));
}

#define OF(expression)                                                           \
  []([[maybe_unused]] U a, [[maybe_unused]] U b, [[maybe_unused]] U c) -> Wide { \
    return expression;                                                           \
  }

const std::map<std::string, Wide (*)(U, U, U)> kIntegers = {
    {"mov_b32", OF(a)},
    {"not_b32", OF(~a)},
    {"bfrev_b32", OF(reversed(a))},
    {"brev_b32", OF(reversed(a))},
    {"cndmask_b32", OF(c != 0 ? b : a)},
    {"cselect_b32", OF(c != 0 ? a : b)},
    {"and_b32", OF(a & b)},
    {"andn2_b32", OF(a & ~b)},
    {"or_b32", OF(a | b)},
    {"xor_b32", OF(a ^ b)},
    {"lshl_b32", OF(a << b % 32)},
    {"lshr_b32", OF(a >> b % 32)},
    {"ashr_i32", OF(U(sign(a) >> b % 32))},
    {"lshlrev_b32", OF(b << a % 32)},
    {"lshrrev_b32", OF(b >> a % 32)},
    {"ashrrev_i32", OF(U(sign(b) >> a % 32))},
    {"bfe_u32", OF(a >> b % 32 & ((1U << c % 32) - 1))},
    {"bfi_b32", OF((a & b) | (~a & c))},
    {"add_u32", OF(Wide{a} + b)},
    {"addc_u32", OF(Wide{a} + b + c)},
    {"sub_u32", OF(with_flag(a - b, b > a))},
    {"subrev_u32", OF(with_flag(b - a, a > b))},
    {"add_i32", OF(signed_result(int64_t{sign(a)} + sign(b)))},
    {"sub_i32", OF(signed_result(int64_t{sign(a)} - sign(b)))},
    {"mul_i32", OF(a * b)},
    {"mul_lo_u32", OF(a * b)},
    {"mul_hi_u32", OF(Wide{a} * b >> 32U)},
    {"mul_u32_u24", OF((a & 0xffffff) * (b & 0xffffff))},
    {"mad_u32_u24", OF((a & 0xffffff) * (b & 0xffffff) + c)},
    {"min_i32", OF(with_flag(sign(a) < sign(b) ? a : b, sign(a) < sign(b)))},
    {"max_i32", OF(with_flag(sign(a) > sign(b) ? a : b, sign(a) > sign(b)))},
    {"min_u32", OF(with_flag(std::min(a, b), a < b))},
    {"max_u32", OF(with_flag(std::max(a, b), a > b))},
    {"min3_i32", OF(U(std::min({sign(a), sign(b), sign(c)})))},
    {"max3_i32", OF(U(std::max({sign(a), sign(b), sign(c)})))},
    {"med3_i32", OF(U(median(sign(a), sign(b), sign(c))))},
    {"min3_u32", OF(std::min({a, b, c}))},
    {"max3_u32", OF(std::max({a, b, c}))},
    {"med3_u32", OF(median(a, b, c))},
    {"add3_u32", OF(a + b + c)},
    {"lshl_add_u32", OF((a << b % 32) + c)},
    {"add_lshl_u32", OF((a + b) << c % 32)},
    {"lshl_or_b32", OF(a << b % 32 | c)},
    {"and_or_b32", OF((a & b) | c)},
    {"or3_b32", OF(a | b | c)},
    {"xor3_b32", OF(a ^ b ^ c)},
    {"xad_u32", OF((a ^ b) + c)},
    {"cvt_f32_i32", OF(bits(static_cast<float>(sign(a))))},
    {"cvt_f32_u32", OF(bits(static_cast<float>(a)))},
    {"cvt_i32_f32",
     OF(is_nan(a) ? 0 : U(int32_t(std::clamp<double>(real(a), INT32_MIN, INT32_MAX))))},
    {"cvt_u32_f32", OF(is_nan(a) ? 0 : U(std::clamp<double>(real(a), 0, UINT32_MAX)))},
};

#undef OF
#define OF(expression)                                                            \
  []([[maybe_unused]] Wide a, [[maybe_unused]] Wide b, [[maybe_unused]] Wide c) { \
    return expression;                                                            \
  }

Wide f64_result(Wide a, Wide b, Wide c, bool fused) {
  const auto x = std::bit_cast<double>(a);
  const auto y = std::bit_cast<double>(b);
  const auto z = std::bit_cast<double>(c);
  const volatile double product = x * y;
  const double result = fused ? std::fma(x, y, z) : product + z;
  return std::isnan(result) ? ~Wide{0} : std::bit_cast<Wide>(result);
}

const std::map<std::string, Wide (*)(Wide, Wide, Wide)> kWide = {
    {"mov_b64", OF(a)},
    {"not_b64", OF(~a)},
    {"and_b64", OF(a & b)},
    {"andn2_b64", OF(a & ~b)},
    {"or_b64", OF(a | b)},
    {"xor_b64", OF(a ^ b)},
    {"lshl_add_u64", OF((a << b % 8) + c)},
    {"add_f64", OF(f64_result(a, std::bit_cast<Wide>(1.0), b, false))},
    {"mul_f64", OF(f64_result(a, b, std::bit_cast<Wide>(-0.0), false))},
};

#undef OF

// Of several NaNs the first survives, so that exchanging sources shows.
class Floats {
 public:
  explicit Floats(const Arithmetic& arithmetic)
      : mode_(arithmetic.mode), unfused_(arithmetic.unfused) {}

  U compute(const std::string& name, U a, U b, U c) const {
    a = source(a), b = source(b), c = source(c);
    if (name == "add") return finish(real(a) + real(b), {a, b});
    if (name == "sub") return finish(real(a) - real(b), {a, b});
    if (name == "subrev") return finish(real(b) - real(a), {b, a});
    if (name == "mul") return finish(real(a) * real(b), {a, b});
    if (name == "fma" && !unfused_) return finish(std::fma(real(a), real(b), real(c)), {a, b, c});
    if (name == "fma" || name == "mad") return compute("add", compute("mul", a, b, 0), c, 0);
    if (name == "min" || name == "max") return result(extreme(a, b, name == "max"));
    if (name == "min3") return result(extreme(extreme(a, b, false), c, false));
    if (name == "max3") return result(extreme(extreme(a, b, true), c, true));
    if (name == "med3") return result(middle(a, b, c));
    if (name == "floor") return finish(std::floor(real(a)), {a});
    if (name == "trunc") return finish(std::trunc(real(a)), {a});
    if (name == "rcp") return finish(1 / real(a), {a});
    if (name == "sqrt") return finish(std::sqrt(real(a)), {a});
    if (name == "exp") return finish(std::exp2(real(a)), {a});
    if (name == "log") return finish(std::log2(real(a)), {a});
    throw std::invalid_argument("no float function " + name);
  }

  U source(U value) const {
    const bool keeps =
        mode_.denormals == Denormals::keep || mode_.denormals == Denormals::flush_results;
    return keeps ? value : flushed(value);
  }

 private:
  U result(U value) const {
    return mode_.denormals >= Denormals::flush_sources ? value : flushed(value);
  }

  U finish(float value, std::initializer_list<U> sources) const {
    if (!std::isnan(value)) return result(bits(value));
    const U* first = std::ranges::find_if(sources, is_nan);
    return first == sources.end() || unfused_ ? kDefaultNan : *first | kQuiet;
  }

  U extreme(U a, U b, bool greatest) const {
    for (const U value : {a, b}) {
      if (mode_.ieee && is_nan(value) && (value & kQuiet) == 0) return value | kQuiet;
    }
    if (is_nan(a)) return b;
    if (is_nan(b)) return a;
    if (real(a) == real(b)) return greatest ? a & b : a | b;
    return (real(a) > real(b)) == greatest ? a : b;
  }

  U middle(U a, U b, U c) const {
    if (is_nan(a) || is_nan(b) || is_nan(c)) return extreme(extreme(a, b, false), c, false);
    const float top = real(extreme(extreme(a, b, true), c, true));
    if (top == real(a)) return extreme(b, c, true);
    return top == real(b) ? extreme(a, c, true) : extreme(a, b, true);
  }

  opt::FloatMode mode_;
  bool unfused_;
};

template <typename Number>
bool holds(const std::string& test, Number a, Number b) {
  if (test == "eq") return a == b;
  if (test == "lt") return a < b;
  if (test == "le") return a <= b;
  if (test == "gt") return a > b;
  if (test == "ge") return a >= b;
  return a < b || a > b;
}

// "cmp_lt_i32"
Function comparison(const std::string& name, const Floats& floats) {
  return {[floats, test = name.substr(4, 2), type = name[7]](U a, U b, U) {
    if (type == 'f')
      return with_flag(0, holds(test, real(floats.source(a)), real(floats.source(b))));
    return with_flag(0, type == 'i' ? holds(test, sign(a), sign(b)) : holds(test, a, b));
  }};
}

}  // namespace

Function function_of(const std::string& name, const Arithmetic& arithmetic) {
  const std::string stem = name.substr(2);
  const Floats floats(arithmetic);
  const auto starts_with = [&](const char* prefix) { return stem.starts_with(prefix); };
  const bool is_bitwise =
      std::ranges::any_of(std::array{"and", "or", "xor", "not", "lsh", "ashr"}, starts_with);
  if (kIntegers.contains(stem)) return {kIntegers.at(stem), is_bitwise};
  if (kWide.contains(stem)) return {kWide.at(stem), is_bitwise};
  if (stem == "fma_f64") {
    return {[fused = !arithmetic.unfused](Wide a, Wide b, Wide c) {
      return f64_result(a, b, c, fused);
    }};
  }
  if (stem.starts_with("cmp_")) return comparison(stem, floats);
  if (!stem.ends_with("_f32")) throw std::invalid_argument("no function " + name);
  return {[floats, verb = stem.substr(0, stem.size() - 4)](U a, U b, U c) {
    return Wide{floats.compute(verb, a, b, c)};
  }};
}

uint32_t with_output_modifiers(uint32_t value, float scale, bool clamp,
                               const opt::FloatMode& mode) {
  if (scale != 1 && !mode.ieee && mode.denormals == Denormals::flush) {
    value = is_nan(value) ? value | kQuiet : flushed(bits(real(value) * scale));
    if (value == kSign) value = 0;
  }
  if (!clamp) return value;
  if (is_nan(value)) return mode.clamps_nan ? 0 : value;
  return real(value) > 0 ? bits(std::min(real(value), 1.0F)) : 0;
}

}  // namespace wavesim::test
