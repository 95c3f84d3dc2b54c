// Runs chosen scalar instructions of a program through exec/.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "exec/alu.h"
#include "program/program.h"

namespace wavesim::analysis {

class ScalarEvaluator {
 public:
  explicit ScalarEvaluator(const Program& program)
      : program_(program), state_(program.target.wave_size) {}

  // Makes every register unknown.
  void reset() {
    state_ = exec::ScalarState(state_.wave_size());
    state_.write({isa::reg::kExec, 2}, exec::Scalar::unknown(state_.fresh_id()));
    state_.mode = exec::Scalar::unknown(state_.fresh_id(), 32);
  }

  exec::Scalar read(uint16_t number) const { return state_.read(number); }
  void write(uint16_t number, const exec::Scalar& value) { state_.write(number, value); }

  void execute(isa::Index at) {
    prepared_.try_emplace(at, program_.code[at], program_.target, state_.wave_size())
        .first->second.execute_scalar(state_);
  }

  exec::Scalar is_taken(isa::Index branch) const {
    return exec::BranchCondition(program_.code[branch]).taken(state_);
  }

 private:
  const Program& program_;
  exec::ScalarState state_;
  std::unordered_map<isa::Index, exec::AluInstruction> prepared_;
};

}  // namespace wavesim::analysis
