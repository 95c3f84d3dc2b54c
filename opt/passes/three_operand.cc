// Joins two vector operations into one with three sources.
#include <array>
#include <bit>
#include <cmath>

#include "opt/folding.h"
#include "opt/passes.h"

namespace wavesim::opt {
namespace {

using enum Operation;

// outer(inner(a, b), c) is joined(a, b, c), where a shift's value counts as its first source.
struct Pattern {
  Operation inner;
  Operation outer;
  std::string_view joined;
  std::string_view rule;
};

constexpr auto kPatterns = std::to_array<Pattern>({
    {add, add, "v_add3_u32", "add3"},
    {shift_left_reversed, add, "v_lshl_add_u32", "lshl-add"},
    {add, shift_left_reversed, "v_add_lshl_u32", "add-lshl"},
    {shift_left_reversed, bit_or, "v_lshl_or_b32", "lshl-or"},
    {bit_and, bit_or, "v_and_or_b32", "and-or"},
    {bit_or, bit_or, "v_or3_b32", "or3"},
    {bit_xor, bit_xor, "v_xor3_b32", "xor3"},
    {bit_xor, add, "v_xad_u32", "xad"},
    {multiply_u24, add, "v_mad_u32_u24", "mad24"},
    {min_signed, min_signed, "v_min3_i32", "min3"},
    {min_unsigned, min_unsigned, "v_min3_u32", "min3"},
    {float_min, float_min, "v_min3_f32", "min3"},
    {max_signed, max_signed, "v_max3_i32", "max3"},
    {max_unsigned, max_unsigned, "v_max3_u32", "max3"},
    {float_max, float_max, "v_max3_f32", "max3"},
    // Between two constant bounds only.
    {max_signed, min_signed, "v_med3_i32", "med3"},
    {min_signed, max_signed, "v_med3_i32", "med3"},
    {max_unsigned, min_unsigned, "v_med3_u32", "med3"},
    {min_unsigned, max_unsigned, "v_med3_u32", "med3"},
    {float_max, float_min, "v_med3_f32", "med3"},
});

// Arithmetic never gives a signalling NaN, on which a median and a min of a max disagree.
bool is_quiet(const Region& region, Index at, const Value& source) {
  if (region.float_mode() && !region.float_mode()->ieee) return true;
  const std::optional<Index> writer = region.writer_of(source.range, at);
  const std::optional<Alu> alu = writer ? region.alu(*writer) : std::nullopt;
  return alu && alu->gives(Type::f32);
}

// Puts the sources in the order value, low, high, if the last two are constants in that order.
bool order_as_median(const Region& region, Index at, const Alu& inner,
                     std::vector<Value>& sources) {
  const std::optional<WithConstant> parts = split_constant(inner);
  if (!parts || !sources[2].constant) return false;
  uint32_t low = parts->constant;
  uint32_t high = *sources[2].constant;
  if (inner.is(min_signed) || inner.is(min_unsigned)) std::swap(low, high);
  sources = {parts->other, Value::of(low), Value::of(high)};
  if (inner.is(max_unsigned) || inner.is(min_unsigned)) return low <= high;
  if (!inner.is(float_max)) return static_cast<int32_t>(low) <= static_cast<int32_t>(high);

  // A median does not tell -0.0 from +0.0 at its upper bound, and a denormal may be flushed to one.
  const auto top = std::bit_cast<float>(high);
  return std::bit_cast<float>(low) < top && std::isnormal(top) &&
         is_quiet(region, at, parts->other);
}

void apply(Region& region, Index at, const Alu& inner, const SoleUse& use, const Pattern& pattern) {
  const Alu& outer = use.alu;
  const Signature* signature = region.target_info().alus().find(pattern.joined);
  const bool is_in_place =
      outer.is(shift_left_reversed) ? use.source == 1 : use.source == 0 || commutes_exactly(outer);
  if (signature == nullptr || !is_in_place || outer.sources[use.source].has_modifiers() ||
      !region.writes_are_dead(use.at, outer.result.range)) {
    return;
  }
  Alu joined = outer;
  joined.signature = signature;
  joined.carry = {};
  joined.sources = {inner.sources[0], inner.sources[1], outer.sources[1 - use.source]};
  if (inner.is(shift_left_reversed)) std::swap(joined.sources[0], joined.sources[1]);
  if (pattern.rule == "med3" && !order_as_median(region, at, inner, joined.sources)) return;
  join(region, use.at, joined, at, pattern.rule);
}

}  // namespace

void form_three_operands(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> inner = region.alu(at);
    if (!inner || !inner->signature->is_vector || inner->has_output_modifiers()) continue;
    const std::optional<SoleUse> use = sole_use(region, at, *inner);
    if (!use) continue;
    for (const Pattern& pattern : kPatterns) {
      if (inner->is(pattern.inner) && use->alu.is(pattern.outer)) {
        apply(region, at, *inner, *use, pattern);
      }
    }
  }
}

}  // namespace wavesim::opt
