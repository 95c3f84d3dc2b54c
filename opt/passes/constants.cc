// Puts constants into the instructions that read them, and computes what can be computed.
#include "opt/folding.h"
#include "opt/known_values.h"
#include "opt/passes.h"

namespace wavesim::opt {
namespace {

void simplify(Region& region, Index at, const Alu& alu) {
  const std::optional<Alu> move = simplified(region, at, alu);
  if (!move) return;
  Encoded encoded = region.encode(*move);
  // v_bfrev_b32 and v_not_b32 make some constants in fewer bytes than a move.
  if (encoded && region.target_info().decode(encoded.text).size <= region[at].size) {
    region.propose("simplify", {{at, std::move(encoded.text)}});
  }
}

}  // namespace

void propagate_constants(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> alu = region.alu(at);
    if (!alu) continue;
    const std::optional<uint32_t> constant = constant_result(region, *alu);
    if (constant && forward(region, at, *alu, Value::of(*constant), "constant")) continue;
    simplify(region, at, *alu);
  }
}

}  // namespace wavesim::opt
