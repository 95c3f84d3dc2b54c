// Follows the bits that branches test, through the blocks that set or step their registers.
#include <array>
#include <bit>

#include "analysis/infeasible_paths.h"
#include "analysis/paths/known_bits.h"
#include "analysis/paths/threader.h"

namespace wavesim::analysis {
namespace {

class BitTests {
 public:
  using Fact = KnownBits;
  static constexpr int kMaxCopies = 32;

  struct Summary {
    Sgprs written;
    std::vector<BlockTerms::Result> steps;  // Registers set to, or stepped by, a constant.
    std::optional<TermTest> bit_test;
    std::optional<BoundTest> bound_test;

    Sgprs asked_before(const Sgprs& after) const {
      Sgprs before = after & ~written;
      for (const auto& [sgpr, term] : steps) before[sgpr] = after[sgpr] && term.source;
      if (bit_test && bit_test->term.source) before.set(*bit_test->term.source);
      if (bound_test && before[bound_test->bound]) before.set(bound_test->counter);
      return before;
    }
  };

  BitTests(const Program& program, const ControlFlow& flow) : program_(program), flow_(flow) {}

  Summary summarize(const Block& block) {
    const auto code = block.code_in(program_);
    BlockTerms terms = terms_of(code);
    Summary summary{terms.written, std::move(terms.results)};
    std::erase_if(summary.steps, [](const BlockTerms::Result& result) {
      return !result.term.is_sum() || result.term.source.value_or(result.sgpr) != result.sgpr;
    });
    if (!terms.condition || code.back().target == block.end) return summary;

    summary.bound_test = as_bound_test(*terms.condition);
    if (summary.bound_test) bounds_[summary.bound_test->counter].set(summary.bound_test->bound);
    // To follow all the bits of a counter would unroll its loop.
    const Term& tested = terms.condition->term;
    if (terms.condition->other || tested.is_sum()) return summary;
    summary.bit_test = terms.condition;
    if (tested.source) tested_[*tested.source] |= tested.bits_used();
    return summary;
  }

  void follow(BlockId block, const Summary& summary, const Knowledge& known, auto go) const {
    for (const BlockId next : flow_.successors(block)) {
      Knowledge before = known;
      const bool is_taken = is_taken_branch(flow_, block, next);
      if (summary.bit_test && !assume(*summary.bit_test, is_taken, before)) continue;
      if (summary.bound_test) assume(*summary.bound_test, is_taken, before);
      go(next, known_after(summary, before));
    }
  }

 private:
  Knowledge known_after(const Summary& summary, const Knowledge& before) const {
    Knowledge after = before;
    keep_only(~summary.written, after);
    for (const auto& [sgpr, term] : summary.steps) {
      KnownBits bits = bits_of_sum(term, before);
      bits.sgpr = sgpr;
      bits.mask &= followed_bits(sgpr);
      bits.value &= bits.mask;
      replace(bits, after);
    }
    for (KnownBits& bits : after) {
      if (bits.bound && summary.written[bits.bound->sgpr]) bits.bound.reset();
    }
    return after;
  }

  // Up to the highest bit that any branch tests, of the register or of a bound on it.
  uint32_t followed_bits(uint16_t sgpr) const {
    uint32_t tested = tested_[sgpr];
    for (size_t bound = 0; bound < tested_.size(); ++bound) {
      if (bounds_[sgpr][bound]) tested |= tested_[bound];
    }
    return (uint64_t{1} << std::bit_width(tested)) - 1;
  }

  const Program& program_;
  const ControlFlow& flow_;
  std::array<uint32_t, isa::reg::kM0> tested_{};
  std::array<Sgprs, isa::reg::kM0> bounds_{};
};

}  // namespace

std::optional<ControlFlow> thread_bit_tests(const Program& program, const ControlFlow& flow,
                                            std::span<const BlockId> blocks) {
  return without_ruled_out_paths<BitTests>(program, flow, blocks);
}

}  // namespace wavesim::analysis
