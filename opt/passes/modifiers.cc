// Turns instructions into the neg, abs, clamp and output-scale modifiers of their neighbours.
#include <bit>

#include "opt/folding.h"
#include "opt/known_values.h"
#include "opt/passes.h"

namespace wavesim::opt {
namespace {

using enum Operation;

constexpr uint32_t kOne = std::bit_cast<uint32_t>(1.0F);
constexpr std::string_view kUnknownMode = "the float mode is not known (see --float-mode)";

// A source modifier acts on the sign bit alone, so these folds hold in every float mode.
bool fold_sign(Region& region, Index at, const Alu& alu) {
  if (!alu.signature->is_vector || !(alu.is(bit_xor) || alu.is(bit_and) || alu.is(bit_or))) {
    return false;
  }
  const uint32_t wanted = alu.is(bit_and) ? ~kSignBit : kSignBit;
  for (const size_t mask : {0, 1}) {
    Value value = alu.sources[1 - mask];
    if (value.constant || known_constant(region, at, alu.sources[mask]) != wanted) continue;
    value.absolute = !alu.is(bit_xor);
    value.negated = !alu.is(bit_and);
    return forward(region, at, alu, value, alu.is(bit_and) ? "abs" : "neg");
  }
  return false;
}

bool takes_output_modifiers(const Alu& alu) {
  return alu.gives(Type::f32) &&
         (alu.is(float_add) || alu.is(float_subtract) || alu.is(float_subtract_reversed) ||
          alu.is(float_multiply) || alu.is(float_multiply_add) || alu.is(integer_to_float));
}

// max(x, x) with the clamp bit is how compilers write a clamp that stands alone.
bool is_bare_clamp(const Alu& alu, const Value& value) {
  return alu.is(float_max) && alu.clamp && alu.sources[0] == value && alu.sources[1] == value;
}

bool is_unit_median(const Alu& alu, const Value& value) {
  return alu.is(float_median) && alu.sources == std::vector{value, Value::of(0U), Value::of(kOne)};
}

std::optional<std::string_view> clamp_objection(const Region& region, const Alu& producer,
                                                const Alu& clamp) {
  if (producer.is(integer_to_float)) return std::nullopt;  // It gives no NaN and no denormal.
  const std::optional<FloatMode>& mode = region.float_mode();
  if (!mode) return kUnknownMode;
  if (mode->denormals == Denormals::flush_sources) {
    return "the second instruction flushes a denormal that the first keeps";
  }
  if (clamp.is(float_median) && !mode->clamps_nan) return "in this mode clamp lets a NaN through";
  return std::nullopt;
}

Scale scale_of(const Alu& alu, const Value& value) {
  const std::optional<WithConstant> parts = split_constant(alu);
  if (alu.is(float_add) && alu.sources[0] == value && alu.sources[1] == value) return Scale::times2;
  if (!alu.is(float_multiply) || !parts || parts->other != value) return Scale::none;
  const auto factor = std::bit_cast<float>(parts->constant);
  if (factor == 2.0F) return Scale::times2;
  if (factor == 4.0F) return Scale::times4;
  return factor == 0.5F ? Scale::half : Scale::none;
}

std::optional<std::string_view> scale_objection(const Region& region, const Alu& producer) {
  const std::optional<FloatMode>& mode = region.float_mode();
  if (!mode) return kUnknownMode;
  if (mode->ieee || mode->denormals != Denormals::flush) {
    return "an output scale needs IEEE mode off and denormals flushed";
  }
  if (!producer.is(integer_to_float) && !region.options().no_signed_zeros) {
    return "an output scale turns -0.0 into +0.0 (see --no-signed-zeros)";
  }
  return std::nullopt;
}

void fold_output(Region& region, Index at, Alu alu) {
  if (!takes_output_modifiers(alu)) return;
  const std::optional<SoleReader> next = hoistable_reader(region, at, alu);
  if (!next || !next->alu.gives(Type::f32) || next->alu.scale != Scale::none) return;
  const Scale scale = alu.has_output_modifiers() ? Scale::none : scale_of(next->alu, alu.result);
  const bool clamps = is_bare_clamp(next->alu, alu.result) || is_unit_median(next->alu, alu.result);
  if (!clamps && scale == Scale::none) return;

  if (const auto increase =
          clamps ? clamp_objection(region, alu, next->alu) : scale_objection(region, alu)) {
    return region.note_near_miss(at, next->at, *increase);
  }
  alu.result = next->alu.result;
  alu.clamp = clamps || next->alu.clamp;
  if (!clamps) alu.scale = scale;
  join(region, at, alu, next->at, clamps ? "clamp" : "output-scale");
}

}  // namespace

void fold_modifiers(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> alu = region.alu(at);
    if (alu && !fold_sign(region, at, *alu)) fold_output(region, at, *alu);
  }
}

}  // namespace wavesim::opt
