#include <gtest/gtest.h>

#include <random>

#include "api/rewrite/unified_diff.h"
#include "support/process.h"
#include "tests/asm/reading.h"
#include "tests/cli/invoke.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

constexpr std::string_view kBad =
    "; target: gfx900\r\n  v_mov_b32 v0, 0\r\n  v_mov_b32 v1, v0 row_shr:1 ; x\r\n";
constexpr std::string_view kGood =
    "; target: gfx900\r\n  v_mov_b32 v0, 0\r\n  s_nop 1\r\n  v_mov_b32 v1, v0 row_shr:1 ; x\r\n";

TEST(Fix, WritesWhereItIsTold) {
  const std::string path = scratch_file("-odd name.s", kBad);
  const Outcome printed = invoke({"fix", path});
  EXPECT_EQ(printed.status, 0);
  EXPECT_EQ(printed.out, kGood);
  EXPECT_TRUE(mentions(printed.err, "added 1 instruction"));
  EXPECT_TRUE(mentions(invoke({"fix", "--diff", path}).out, "@@ -1,3 +1,4 @@\n"));
  EXPECT_EQ(invoke({"fix", path, "--in-place", "--diff"}).status, 2);
  EXPECT_EQ(read_file(path), kBad);

  EXPECT_EQ(invoke({"fix", path, "-o", path}).status, 0);
  EXPECT_EQ(read_file(path), kGood);
  EXPECT_TRUE(mentions(invoke({"fix", path, "--in-place"}).err, "nothing to change"));
  EXPECT_EQ(read_file(path), kGood);
}

TEST(Fix, TrimsOnlyWhenAsked) {
  std::string padded(kGood);
  padded.replace(padded.find("s_nop 1"), 7, "s_nop 7");
  const std::string path = scratch_file("padded.s", padded);
  EXPECT_EQ(invoke({"fix", path}).out, padded);
  EXPECT_EQ(invoke({"fix", "--trim", path}).out, kGood);
}

TEST(Fix, NeverCallsUnreadCodeSafe) {
  const Outcome outcome = invoke(
      {"fix", "--llvm-bin", "/nonexistent", scratch_file("gap.s", cat(kBad, "v_frob v0\r\n"))});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, cat(kGood, "v_frob v0\r\n"));
  EXPECT_TRUE(mentions(outcome.err, "gap.s:5:"));
}

TEST(Fix, CuresTheExamples) {
  for (const std::string name : {"missing_nop.s", "missing_wait.s"}) {
    const std::string example = "traces/examples/" + name;
    EXPECT_EQ(invoke({"check", example}).status, 1) << name;
    const std::string fixed = scratch_file(name, invoke({"fix", example}).out);
    EXPECT_EQ(invoke({"check", "--werror", fixed}).status, 0) << name;
    EXPECT_EQ(invoke({"fix", fixed}).out, read_file(fixed)) << name;
  }
}

using FixWithLlvm = WithLlvm;

TEST_F(FixWithLlvm, AMacroIsRefusedUntilItIsExpanded) {
  const std::string example = "traces/examples/macro_reduce.s";
  const std::string output = scratch_file("kept.s", "kept");
  const Outcome refused = invoke({"fix", example, "-o", output});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(mentions(refused.err, "--expand"));
  EXPECT_EQ(read_file(output), "kept");

  EXPECT_EQ(invoke({"fix", "--expand", example, "-o", output}).status, 0);
  const std::string object =
      scratch_file("reduce.o", object_of(read_file(output), "gfx906:xnack-"));
  EXPECT_EQ(invoke({"check", "--werror", object}).status, 0);
}

TEST(Diff, PatchTurnsOneTextIntoTheOther) {
  if (!std::ifstream("/usr/bin/patch")) GTEST_SKIP() << "patch is not installed";
  std::mt19937 random(3);
  for (int round = 0; round < 20; ++round) {
    std::string before = "a\n";
    std::string after = "b\n";
    for (int line = 0; line < 60; ++line) {
      const std::string text = cat(random() % 9, line == 59 && round % 2 == 0 ? "" : "\n");
      if (random() % 12 != 0) before += text;
      if (random() % 12 != 0) after += text;
    }
    const Exit patched = run_process(
        {"/usr/bin/patch", "--quiet", "--fuzz=0", "--output=-", scratch_file("before", before)},
        api::unified_diff(before, after, "before"), {10, 1U << 30U, 1U << 20U});
    EXPECT_EQ(patched.output, after) << round << patched.errors;
  }
}

}  // namespace
}  // namespace wavesim::test
