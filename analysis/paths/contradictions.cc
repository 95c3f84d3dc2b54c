// Remembers how each comparison with a constant came out, until its register is written.
#include "analysis/infeasible_paths.h"
#include "analysis/paths/comparison.h"
#include "analysis/paths/threader.h"

namespace wavesim::analysis {
namespace {

using isa::Instruction;

class Comparisons {
 public:
  using Fact = Comparison;
  static constexpr int kMaxCopies = 32;

  struct Summary {
    Sgprs written;
    std::optional<Comparison> condition;

    Sgprs asked_before(Sgprs after) const {
      if (condition) after.set(condition->sgpr);
      return after & ~written;
    }
  };

  Comparisons(const Program& program, const ControlFlow& flow) : program_(program), flow_(flow) {}

  Summary summarize(const Block& block) const {
    const auto code = block.code_in(program_);
    Summary summary;
    for (const Instruction& instruction : code) summary.written |= sgprs_written_by(instruction);
    if (code.back().target != block.end) summary.condition = condition_of(code);
    return summary;
  }

  void follow(BlockId block, const Summary& summary, std::vector<Comparison> known, auto go) const {
    keep_only(~summary.written, known);
    for (const BlockId next : flow_.successors(block)) {
      std::vector<Comparison> there = known;
      if (summary.condition) {
        const Comparison outcome =
            is_taken_branch(flow_, block, next) ? *summary.condition : summary.condition->negated();
        if (!can_hold(outcome, known)) continue;
        if (can_hold(outcome.negated(), known)) learn(outcome, there);
      }
      go(next, std::move(there));
    }
  }

 private:
  const Program& program_;
  const ControlFlow& flow_;
};

}  // namespace

std::optional<ControlFlow> thread_comparisons(const Program& program, const ControlFlow& flow,
                                              std::span<const BlockId> blocks) {
  return without_ruled_out_paths<Comparisons>(program, flow, blocks);
}

}  // namespace wavesim::analysis
