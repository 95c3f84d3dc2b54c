// A path that some values do take must survive pruning.
#include "analysis/infeasible_paths.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <random>

#include "asm/program_builder.h"
#include "support/text.h"

namespace wavesim::isa {
namespace {

struct Wave {
  std::array<uint32_t, 3> sgprs{};
  bool scc = false;
};

// An instruction on a register `a` and on `k`, a constant K or a register B.
struct Kind {
  std::string_view text;
  std::function<uint32_t(uint32_t a, uint32_t k)> result;
  std::function<bool(uint32_t a, uint32_t k)> scc;
};

const std::vector<Kind>& kinds() {
  using U = uint32_t;
  static const std::vector<Kind> all = {
      {"s_mov_b32 D, K", [](U, U k) { return k; }, {}},
      {"s_mov_b32 D, A", [](U a, U) { return a; }, {}},
      {"s_add_u32 D, K, A", [](U a, U k) { return a + k; }, [](U a, U k) { return a + k < a; }},
      {"s_sub_u32 D, A, K", [](U a, U k) { return a - k; }, [](U a, U k) { return k > a; }},
      {"s_sub_u32 D, K, A", [](U a, U k) { return k - a; }, [](U a, U k) { return a > k; }},
      {"s_and_b32 D, A, K", [](U a, U k) { return a & k; }, [](U a, U k) { return (a & k) != 0; }},
      {"s_xor_b32 D, A, K", [](U a, U k) { return a ^ k; }, [](U a, U k) { return a != k; }},
      {"s_lshr_b32 D, A, K", [](U a, U k) { return a >> k; }, [](U a, U k) { return a >> k != 0; }},
      {"s_bfe_u32 D, A, 0x20000+K", [](U a, U k) { return (a >> k) & 3U; },
       [](U a, U k) { return ((a >> k) & 3U) != 0; }},
      {"s_bitcmp1_b32 A, K", {}, [](U a, U k) { return ((a >> k) & 1U) != 0; }},
      {"s_bitcmp0_b32 A, K", {}, [](U a, U k) { return ((a >> k) & 1U) == 0; }},
      {"s_cmp_eq_u32 A, K", {}, [](U a, U k) { return a == k; }},
      {"s_cmp_lt_u32 K, A", {}, [](U a, U k) { return k < a; }},
      {"s_or_b32 D, A, K", [](U a, U k) { return a | k; }, [](U a, U k) { return (a | k) != 0; }},
      {"s_cmp_lg_u32 A, K", {}, [](U a, U k) { return a != k; }},
      {"s_cmp_ge_u32 A, K", {}, [](U a, U k) { return a >= k; }},
      {"s_cmpk_gt_u32 A, 0xfffc+K", {}, [](U a, U k) { return a > 0xfffc + k; }},
      {"s_cmpk_le_i32 A, 0xfffc+K",
       {},
       [](U a, U k) { return static_cast<int>(a) <= static_cast<int>(k) - 4; }},
      {"s_cmp_lt_u32 A, B", {}, [](U a, U k) { return a < k; }},
      {"s_cmp_le_i32 A, B",
       {},
       [](U a, U k) { return static_cast<int>(a) <= static_cast<int>(k); }},
  };
  return all;
}

class RandomCode {
 public:
  explicit RandomCode(std::mt19937& random) {
    for (Index at = 0; at < kLength; ++at) {
      const auto below = [&](size_t end) { return static_cast<uint32_t>(random() % end); };
      Step step{.source = below(3), .constant = below(4)};
      step.destination = below(3) == 0 ? below(3) : step.source;
      step.kind = at % 3 == 2 ? nullptr : &kinds()[below(kinds().size())];
      step.target = below(kLength / 3) * 3;
      text_ += cat('l', at, ":\n", text_of(step), '\n');
      steps_.push_back(step);
    }
    text_ += "s_endpgm\n";
  }

  const std::string& text() const { return text_; }

  // Returns the next instruction.
  Index execute(Index at, Wave& wave) const {
    const Step& step = steps_[at];
    if (step.kind == nullptr) return wave.scc == (step.constant % 2 == 1) ? step.target : at + 1;
    const uint32_t source = wave.sgprs[step.source];
    const uint32_t other =
        step.kind->text.ends_with('B') ? wave.sgprs[step.constant % 3] : step.constant;
    if (step.kind->result) wave.sgprs[step.destination] = step.kind->result(source, other);
    if (step.kind->scc) wave.scc = step.kind->scc(source, other);
    return at + 1;
  }

  static constexpr Index kLength = 24;

 private:
  struct Step {
    const Kind* kind = nullptr;  // None for a branch.
    uint32_t destination = 0;
    uint32_t source = 0;
    uint32_t constant = 0;
    Index target = 0;
  };

  static std::string text_of(const Step& step) {
    if (step.kind == nullptr) return cat("s_cbranch_scc", step.constant % 2, " l", step.target);
    std::string text;
    for (const char letter : step.kind->text) {
      text += letter == 'D'   ? cat('s', step.destination)
              : letter == 'A' ? cat('s', step.source)
              : letter == 'B' ? cat('s', step.constant % 3)
              : letter == 'K' ? cat(step.constant)
                              : cat(letter);
    }
    return text;
  }

  std::vector<Step> steps_;
  std::string text_;
};

bool has_path_of(const RandomCode& code, Wave wave, const ControlFlow& flow) {
  BlockId block = 0;
  for (int trip = 0; trip < 40 && flow.blocks()[block].first < RandomCode::kLength; ++trip) {
    Index next = 0;
    for (Index at = flow.blocks()[block].first; at < flow.blocks()[block].end; ++at) {
      next = code.execute(at, wave);
    }
    const std::span<const BlockId> ways = flow.successors(block);
    const auto way =
        std::ranges::find(ways, next, [&](BlockId id) { return flow.blocks()[id].first; });
    if (way == ways.end()) return false;
    block = *way;
  }
  return true;
}

TEST(InfeasiblePaths, KeepsEveryPathThatValuesTake) {
  std::mt19937 random(1);
  for (const auto prune : {analysis::prune_by_comparisons, analysis::prune_by_bit_tests}) {
    int pruned_programs = 0;
    for (int i = 0; i < 1000; ++i) {
      const RandomCode code(random);
      const Program program = assembly::assemble(code.text(), parse_target("gfx900"));
      const ControlFlow flow(program);
      const std::optional<ControlFlow> pruned = prune(program, flow, flow.order());
      if (!pruned) continue;
      ++pruned_programs;
      for (int start = 0; start < 20; ++start) {
        Wave wave;
        for (uint32_t& sgpr : wave.sgprs) sgpr = random() % 12 - 3;
        ASSERT_TRUE(has_path_of(code, wave, *pruned)) << code.text();
      }
    }
    EXPECT_GT(pruned_programs, 100);
  }
}

}  // namespace
}  // namespace wavesim::isa
