#include <string_view>

#include "exec/alu.h"

namespace wavesim::exec {

BranchCondition::BranchCondition(const isa::Instruction& branch) {
  if (!branch.is(isa::Class::conditional)) return;
  const std::string_view name = isa::name_of(branch.opcode);
  const auto tests = [name](std::string_view what) {
    return name.find(what) != std::string_view::npos;
  };
  // With no debugger, the bits that s_cbranch_cdbg tests are clear.
  tested_ = tests("_scc")    ? Tested::scc
            : tests("_vcc")  ? Tested::vcc
            : tests("_exec") ? Tested::exec
            : tests("_cdbg") ? Tested::nothing
                             : Tested::unknown;
  taken_if_nonzero_ = !name.ends_with("scc0") && !name.ends_with("cz");
}

Scalar BranchCondition::tested(const ScalarState& state) const {
  switch (tested_) {
    case Tested::nothing: return Scalar::of(0);
    case Tested::scc: return state.scc();
    case Tested::vcc: return state.vcc();
    case Tested::exec: return state.exec();
    default: return Scalar::unknown(state.id_seed, 1);
  }
}

Scalar BranchCondition::taken(const ScalarState& state) const {
  return taken_if_nonzero_ ? tested(state).is_nonzero() : tested(state).is_zero();
}

BranchCondition::Choice BranchCondition::choice(const ScalarState& state) const {
  const uint32_t number = taken(state).condition_id();
  return {number & ~1U, !has_bit(number, 0)};
}

void BranchCondition::assume(ScalarState& state, bool is_taken) const {
  state.assume(taken(state), is_taken);
  if (is_taken == taken_if_nonzero_ || (tested_ != Tested::vcc && tested_ != Tested::exec)) return;
  state.write(state.mask_at(tested_ == Tested::vcc ? isa::reg::kVcc : isa::reg::kExec),
              Scalar::of(0));
}

}  // namespace wavesim::exec
