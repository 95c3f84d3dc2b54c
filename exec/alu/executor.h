// The kinds of prepared instruction behind AluInstruction.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "exec/alu.h"
#include "isa/fields.h"

namespace wavesim::exec {

using RegisterReader = std::function<Scalar(uint16_t number)>;

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual void execute(Wave& wave) const = 0;

  // These two return false if they cannot do the job, and then the results become unknown.
  virtual bool execute_scalar(ScalarState& /*state*/) const { return false; }
  virtual bool execute_indexed(Wave& /*wave*/) const { return false; }  // After s_set_gpr_idx_on.

  virtual std::optional<Scalar> fold(const RegisterReader& /*read*/, const Scalar& /*mode*/) const {
    return std::nullopt;
  }
};

// An instruction that is being prepared, or one half of a VOPD pair.
struct Context {
  const isa::Instruction& instruction;
  const isa::Fields& fields;
  const isa::Target& target;
  int wave_size;
  const SymbolResolver& resolve;

  std::string_view name() const { return isa::name_of(fields.opcode); }
  isa::Family family() const { return target.family(); }
};

// Each returns null for an instruction that is not of its kind.
std::unique_ptr<Executor> prepare_control(const Context& context);
std::unique_ptr<Executor> prepare_cross_lane(const Context& context);
std::unique_ptr<Executor> prepare_narrow_conversion(const Context& context);
std::unique_ptr<Executor> prepare_lanewise(const Context& context);

// For a write whose register depends on an unknown index: all from `first` on become unknown.
void forget_registers_from(uint16_t first, ScalarState& state);
void forget_vectors_from(uint16_t first, Wave& wave);

}  // namespace wavesim::exec
