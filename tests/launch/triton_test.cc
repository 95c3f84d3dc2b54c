#include <gtest/gtest.h>

#include <random>

#include "exec/formats.h"
#include "tests/launch/harness.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

struct Gemm {
  const char* target;
  uint32_t lds;
};

class TritonGemm : public testing::TestWithParam<Gemm> {
 protected:
  const Loaded gemm{read_file(cat("tests/launch/triton/gemm_", GetParam().target, ".amdgcn"))};
};

// c = a * transpose(b), in tiles of 128 by 128. The rows of c have 4,096 elements.
TEST_P(TritonGemm, GivesTheProduct) {
  constexpr int kRows = 128;
  constexpr int kColumns = 256;
  constexpr int kDepth = 192;
  std::mt19937 random(1);
  std::vector<int> values((kRows + kColumns) * kDepth);
  std::vector<uint16_t> halves;
  for (int& value : values) {
    value = static_cast<int>(random() % 31) - 15;
    halves.push_back(exec::encode(exec::kF16, value));
  }
  std::vector<uint16_t> a(halves.begin(), halves.begin() + kRows * kDepth);
  std::vector<uint16_t> b(halves.begin() + kRows * kDepth, halves.end());
  std::vector<float> c(kRows * 4096);
  const exec::Argument result = borrowed(c);
  const sim::RunSummary summary =
      gemm.run({.grid = {{1, 2, 1}},
                .dynamic_lds = GetParam().lds,
                .arguments = {borrowed(a), borrowed(b), result, exec::Argument::of(kDepth)}});
  EXPECT_TRUE(summary.choices.empty());
  EXPECT_TRUE(summary.unexecuted.empty());
  ASSERT_EQ(result.buffer->first_unknown(), std::nullopt);
  for (int i = 0; i < kRows; ++i) {
    for (int j = 0; j < kColumns; ++j) {
      const int* left = &values[i * kDepth];
      const int* right = &values[(kRows + j) * kDepth];
      int sum = 0;
      for (int k = 0; k < kDepth; ++k) sum += left[k] * right[k];
      ASSERT_EQ(c[i * 4096 + j], sum) << i << ", " << j;
    }
  }
}

TEST_P(TritonGemm, WithNoArgumentsRunsTheMainLoopAtKnownLdsAddresses) {
  struct Watcher : sim::Observer {
    void after(const sim::Workgroup& /*workgroup*/, const sim::Step& step) override {
      for (const exec::Access& access : step.accesses) {
        if (access.space != exec::Space::lds) continue;
        most_visits = std::max(most_visits, ++visits[{step.wave, step.at}]);
        unknown += access.known != access.lanes ? 1 : 0;
      }
    }
    std::map<std::pair<int, isa::Index>, int> visits;
    int most_visits = 0;
    int unknown = 0;
  } watcher;
  EXPECT_FALSE(gemm.run({}, {.observer = &watcher}).choices.empty());
  EXPECT_GE(watcher.most_visits, 3);
  EXPECT_EQ(watcher.unknown, 0);
}

INSTANTIATE_TEST_SUITE_P(, TritonGemm,
                         testing::Values(Gemm{"gfx942", 32768}, Gemm{"gfx950", 66528},
                                         Gemm{"gfx1100", 32768}, Gemm{"gfx1201", 32768}),
                         [](const auto& test) { return test.param.target; });

}  // namespace
}  // namespace wavesim::test
