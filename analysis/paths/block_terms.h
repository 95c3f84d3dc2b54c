// What a block computes with constants, in terms of the scalar registers at its start.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/paths/comparison.h"
#include "analysis/paths/facts.h"

namespace wavesim::analysis {

inline constexpr uint32_t kAllBits = ~uint32_t{0};

// ((source + addend) >> shift) & mask. No source stands for 0.
struct Term {
  std::optional<uint16_t> source;
  uint32_t addend = 0;
  uint32_t shift = 0;
  uint32_t mask = kAllBits;

  bool is_sum() const { return mask == kAllBits; }
  uint32_t bits_used() const { return mask << shift; }
};

// It holds if the term's value meets the comparison.
struct TermTest {
  Term term;
  Comparison comparison;
  std::optional<Term> other;  // In place of the comparison's constant.
};

struct BlockTerms {
  struct Result {
    uint16_t sgpr = 0;
    Term term;
  };

  Sgprs written;
  std::vector<Result> results;        // Of the written registers, those that a term describes.
  std::optional<TermTest> condition;  // Of the branch that ends the block.
};

BlockTerms terms_of(std::span<const isa::Instruction> block);

}  // namespace wavesim::analysis
