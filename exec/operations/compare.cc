// Compares, for v_cmp, v_cmpx, s_cmp and s_cmpk alike.
#include "exec/operations/float_bits.h"
#include "exec/operations/table.h"

namespace wavesim::exec {
namespace {

using enum Type;

// Defines a predicate and its negation, whose value numbers then say that they are opposites.
template <Type kType, typename Predicate>
void add_pair(OperationTable& t, std::string_view names, std::string_view negations,
              Predicate predicate, Spread spread = Spread::all) {
  const ValueId id = t.add<none, kType, kType>(names, predicate).spreads(spread).id;
  const auto negation = [](auto a, auto b) { return !Predicate()(a, b); };
  t.add<none, kType, kType>(negations, negation).spreads(spread).id = id ^ 1;
}

constexpr auto kNever = [](auto /*a*/, auto /*b*/) { return false; };
constexpr auto kEqual = [](auto a, auto b) { return a == b; };
constexpr auto kLess = [](auto a, auto b) { return a < b; };
constexpr auto kGreater = [](auto a, auto b) { return a > b; };

template <Type kType>
void add_integer_compares(OperationTable& t) {
  add_pair<kType>(t, "cmp_f_*", "cmp_t_*", kNever, Spread::bitwise);
  add_pair<kType>(t, "cmp_eq_*", "cmp_ne_* cmp_lg_*", kEqual, Spread::equality);
  add_pair<kType>(t, "cmp_lt_*", "cmp_ge_*", kLess);
  add_pair<kType>(t, "cmp_gt_*", "cmp_le_*", kGreater);
}

// The bit of v_cmp_class's mask that stands for this value: the NaNs, then from -inf to +inf.
template <typename T>
unsigned class_of(T value, T smallest_normal) {
  if (std::isnan(value)) return is_signaling(value) ? 0 : 1;
  const T size = std::fabs(value);
  const unsigned rank = size == 0 ? 0 : size < smallest_normal ? 1 : std::isinf(size) ? 3 : 2;
  return std::signbit(value) ? 5 - rank : 6 + rank;
}

template <Type kType>
void add_float_compares(OperationTable& t) {
  add_pair<kType>(t, "cmp_f_*", "cmp_t_* cmp_tru_*", kNever, Spread::bitwise);
  add_pair<kType>(t, "cmp_eq_*", "cmp_neq_*", kEqual);
  add_pair<kType>(t, "cmp_lt_*", "cmp_nlt_*", kLess);
  add_pair<kType>(t, "cmp_gt_*", "cmp_ngt_*", kGreater);
  add_pair<kType>(t, "cmp_le_*", "cmp_nle_*", [](auto a, auto b) { return a <= b; });
  add_pair<kType>(t, "cmp_ge_*", "cmp_nge_*", [](auto a, auto b) { return a >= b; });
  add_pair<kType>(t, "cmp_lg_*", "cmp_nlg_*",
                  [](auto a, auto b) { return std::islessgreater(a, b); });
  add_pair<kType>(t, "cmp_u_*", "cmp_o_*", [](auto a, auto b) { return std::isunordered(a, b); });
  const auto is_of_class = [](auto a, uint32_t mask) {
    using T = decltype(a);
    return has_bit(mask, class_of(a, kType == f16 ? T{0x1p-14} : std::numeric_limits<T>::min()));
  };
  t.add<none, kType, u16>("cmp_class_*", is_of_class).with(Denormals::kept);
}

}  // namespace

void add_compare_operations(OperationTable& t) {
  add_integer_compares<u16>(t);
  add_integer_compares<i16>(t);
  add_integer_compares<u32>(t);
  add_integer_compares<i32>(t);
  add_integer_compares<u64>(t);
  add_integer_compares<i64>(t);
  add_float_compares<f16>(t);
  add_float_compares<f32>(t);
  add_float_compares<f64>(t);
  t.find("cmp_eq_i32")->id = t.find("cmp_eq_u32")->id;
  t.find("cmp_ne_i32")->id = t.find("cmp_ne_u32")->id;
}

}  // namespace wavesim::exec
