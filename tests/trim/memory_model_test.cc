// `fix --trim` and `opt` on clang's atomics and fences. The judge reads only the text, with none of
// wavesim's decoding or analysis.
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "asm/tool.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/cli/invoke.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// The dwords that an instruction moves, which a merge keeps; 1 for a cache operation.
int weight_of(const std::string& mnemonic) {
  const bool touches_memory =
      std::ranges::any_of(std::array{"global_", "buffer_", "flat_", "ds_", "s_load_"},
                          [&](const char* prefix) { return mnemonic.starts_with(prefix); });
  if (!touches_memory) return 0;
  const int copies =
      has(mnemonic, "read2") || has(mnemonic, "write2") || has(mnemonic, "2addr") ? 2 : 1;
  for (const int dwords : {2, 3, 4, 8}) {
    if (mnemonic.ends_with(cat('x', dwords)) || mnemonic.ends_with(cat("_b", 32 * dwords))) {
      return copies * dwords;
    }
  }
  return copies;
}

// The counters that a line waits to reach 0. The memory model waits for nothing less.
std::vector<std::string> drained_by(const std::vector<std::string>& words) {
  std::vector<std::string> counters;
  if (!words[0].starts_with("s_wait")) return counters;
  for (const std::string& word : words) {
    if (word.ends_with("cnt(0)") || has(word, "vm_vsrc(0)")) counters.push_back(word);
  }
  if (words.back() != "0x0") return counters;
  for (const std::string_view part : split(words[0], '_')) {
    if (part.ends_with("cnt") && part != "waitcnt") counters.emplace_back(part);
  }
  return counters;
}

// Each full wait, by its kernel, its counter and the amount of memory traffic above it.
std::set<std::string> full_waits_in(const std::string& assembly) {
  std::set<std::string> waits;
  std::string kernel;
  int traffic = 0;
  for (const std::string_view line : split(assembly, '\n')) {
    std::istringstream stream{std::string(line.substr(0, line.find(';')))};
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (words.empty() || words[0].starts_with('.')) continue;
    if (words[0].ends_with(':')) {
      kernel = words[0];
      traffic = 0;
    }
    traffic += weight_of(words[0]);
    for (const std::string& counter : drained_by(words)) {
      waits.insert(cat(kernel, ' ', counter, " after ", traffic));
    }
  }
  return waits;
}

std::vector<std::string> lost_waits(const std::string& before, const std::string& after) {
  std::vector<std::string> lost;
  std::ranges::set_difference(full_waits_in(before), full_waits_in(after),
                              std::back_inserter(lost));
  return lost;
}

TEST(MemoryModelJudge, SeesAWaitGoLoosenOrBeCrossed) {
  const auto kernel = [](std::string_view wait) {
    return cat("k:\nds_read_b32 v0, v2\n", wait, "\nds_read_b32 v1, v2 offset:4\n");
  };
  for (const char* wait : {"s_waitcnt vmcnt(1) lgkmcnt(0)", "s_wait_dscnt 0x0"}) {
    EXPECT_EQ(lost_waits(kernel(wait), kernel(wait)).size(), 0U);
    EXPECT_EQ(lost_waits(kernel(wait), kernel("")).size(), 1U);
    EXPECT_EQ(lost_waits(kernel(wait), kernel("s_waitcnt lgkmcnt(1)")).size(), 1U);
    EXPECT_EQ(lost_waits(kernel(wait), cat("k:\nds_read2_b32 v[0:1], v2\n", wait)).size(), 1U);
  }
}

// A chip, and after `_` a mode that changes its memory model.
class MemoryModel : public testing::TestWithParam<std::string> {};

TEST_P(MemoryModel, KeepsEveryWaitThroughTrimAndOpt) {
  const std::vector<std::string_view> parts = split(GetParam(), '_');
  std::vector<std::string> arguments = {"-x",
                                        "cl",
                                        "-cl-std=CL2.0",
                                        "-cl-no-stdinc",
                                        "--target=amdgcn-amd-amdhsa",
                                        "-nogpulib",
                                        "-O2",
                                        "-S",
                                        "-o",
                                        "-",
                                        "-",
                                        cat("-mcpu=", parts[0])};
  if (parts.size() > 1) arguments.push_back(cat("-m", parts[1]));
  const std::string source = "tests/trim/memory_model.cl";
  const assembly::LoadOptions options;
  assembly::ToolRun clang;
  try {
    clang = assembly::Tools(source, options).run("clang", arguments, read_file(source));
  } catch (const InputError& error) {
    GTEST_SKIP() << error.what();
  }
  ASSERT_TRUE(clang.succeeded) << clang.errors;
  ASSERT_GT(full_waits_in(clang.output).size(), 300U);

  // Each command has to find its bait, so that it cannot pass by doing nothing.
  constexpr std::string_view kNop = "\ts_nop 7\n";
  constexpr std::string_view kDead = "\ts_mov_b32 s40, 77\n";
  std::string text = clang.output;
  // A whole line of the instruction cache of each, so that what follows keeps its alignment.
  for (int i = 0; i < 16; ++i) text.insert(text.find("; %bb.0:"), cat(kNop, kDead));
  constexpr std::string_view kSgprs = ".amdhsa_next_free_sgpr ";
  text.insert(text.find(kSgprs) + kSgprs.size(), "41 + ");
  const std::string path = scratch_file("memory_model.s", text);
  const Outcome trimmed = invoke({"fix", "--trim", path});
  const Outcome optimized = invoke({"opt", path});
  for (const auto& [outcome, bait] : {std::pair(trimmed, kNop), std::pair(optimized, kDead)}) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_FALSE(has(outcome.out, bait));
    EXPECT_EQ(lost_waits(text, outcome.out), std::vector<std::string>()) << bait;
  }
}

INSTANTIATE_TEST_SUITE_P(Families, MemoryModel,
                         testing::Values("gfx700", "gfx803", "gfx906", "gfx90a_tgsplit", "gfx942",
                                         "gfx1010", "gfx1030_cumode", "gfx1100", "gfx1201",
                                         "gfx1200_cumode"),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace wavesim::test
