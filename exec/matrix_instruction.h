// Executes MFMA, SMFMAC, WMMA and SWMMAC instructions.
//
// Products are added in order of k, each sum rounded to f32 or f64. The hardware's own order and
// inner precision are not published, so its last bits may differ.
#pragma once

#include <memory>

#include "exec/wave.h"
#include "isa/instruction.h"
#include "isa/target.h"

namespace wavesim::exec {

// An instruction, resolved once to be executed many times, by any number of threads.
class MatrixInstruction {
 public:
  static bool handles(const isa::Instruction& instruction);

  MatrixInstruction(const isa::Instruction& instruction, const isa::Target& target, int wave_size);

  // Without semantics, executing it makes its result unknown.
  bool has_semantics() const { return product_ != nullptr; }

  void execute(Wave& wave) const;

 private:
  class Product;

  std::shared_ptr<const Product> product_;
  isa::RegisterRange result_;
};

}  // namespace wavesim::exec
