// Fuses a multiply and an add. The result is rounded once, so this needs the user's leave.
#include "opt/folding.h"
#include "opt/passes.h"

namespace wavesim::opt {
namespace {

using enum Operation;

constexpr Value kNegation = {.negated = true};

void contract(Region& region, Index at, const Alu& product) {
  const std::optional<SoleUse> use = sole_use(region, at, product);
  if (!use || use->alu.signature->results != product.signature->results) return;
  const Alu& sum = use->alu;
  if (!sum.is(float_add) && !sum.is(float_subtract) && !sum.is(float_subtract_reversed)) return;
  if (!region.options().contract) {
    return region.note_near_miss(at, use->at, "fusing changes the rounding (see --contract)");
  }

  std::vector<Value> terms = sum.sources;
  if (!sum.is(float_add)) {
    Value& subtracted = terms[sum.is(float_subtract) ? 1 : 0];
    subtracted = with_modifiers_of(kNegation, subtracted);
  }
  const Value& term = terms[use->source];
  Alu fused = sum;
  fused.signature =
      region.target_info().alus().find(product.gives(Type::f32) ? "v_fma_f32" : "v_fma_f64");
  fused.sources = {with_modifiers_of(term, product.sources[0]),
                   with_modifiers_of({.absolute = term.absolute}, product.sources[1]),
                   terms[1 - use->source]};
  join(region, use->at, fused, at, "fma");
}

}  // namespace

void contract_multiply_add(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> alu = region.alu(at);
    if (alu && alu->is(float_multiply) && !alu->has_output_modifiers()) contract(region, at, *alu);
  }
}

}  // namespace wavesim::opt
