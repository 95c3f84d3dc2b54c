// The instructions of a block that compute a register from one other register and constants.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/paths/facts.h"
#include "analysis/scalar_evaluator.h"
#include "program/control_flow.h"

namespace wavesim::analysis {

struct Slice {
  uint16_t sgpr = 0;               // The result, which may be SCC.
  std::optional<uint16_t> source;  // As at the block's start. None if the result is a constant.
  std::vector<isa::Index> steps;
  bool is_sum = true;  // Of the source and a constant.

  exec::Scalar evaluate(const exec::Scalar& input, ScalarEvaluator& evaluator) const;

  // The bits of the source that the result is seen to depend on.
  uint32_t demanded_bits(ScalarEvaluator& evaluator) const;
};

// What sets SCC for the branch that ends a block.
struct Condition {
  isa::Index setter = 0;
  std::vector<Slice> operands;  // One for each register that the setter reads.
  std::optional<Slice> scc;     // If that is at most one.
};

struct BlockSlices {
  Sgprs written;
  std::vector<Slice> results;  // Of those written registers that have one.
  std::optional<Condition> condition;
};

BlockSlices slice_block(const Program& program, const Block& block);

// A move, an add, or a subtraction from a register.
bool is_sum(const isa::Instruction& instruction);

// s_cmp or s_cmpk, on 32-bit integers.
bool is_integer_compare(const isa::Instruction& instruction);

// Whether the block ends in a branch that goes one of two ways, by SCC.
bool branches_on_scc(const Program& program, const Block& block);

}  // namespace wavesim::analysis
