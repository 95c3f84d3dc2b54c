// Options that select nothing, or contradict each other, are errors.
#include "tests/cli/support.h"

namespace wavesim::test {
namespace {

std::string kernel(const std::string& name) {
  return ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.type " + name + ",@function\n" + name +
         ":\n s_endpgm\n";
}

TEST(Selection, EachPatternMustMatchInAFile) {
  const std::string path = scratch_file("patterns.s", kernel("one"));
  for (const char* command : {"check", "fix", "opt", "run", "verify"}) {
    const Outcome outcome = invoke({command, path, "--kernel=o*", "--kernel=typo"});
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_TRUE(has(outcome.err, "no kernel matches 'typo'"));
  }
}

TEST(Selection, EachPatternMustMatchInSomeShardOfASweep) {
  const std::string root = scratch_folder("patterns");
  scratch_file("patterns/a.s", kernel("one"));
  scratch_file("patterns/b.s", kernel("two"));
  for (const char* option : {"--shard=1/1", "--shard=1/2", "--shard=3/3", "--list-kernels"}) {
    EXPECT_EQ(invoke({"check", root, option, "--kernel=one", "--kernel=two"}).status, 0) << option;
    const Outcome outcome = invoke({"check", root, option, "--kernel=one", "--kernel=typo"});
    EXPECT_EQ(outcome.status, 2) << option;
    EXPECT_TRUE(has(outcome.err, "no kernel matches 'typo'"));
  }
}

TEST(Selection, ANamedFileForAnotherTargetFailsWithAPatternToo) {
  const Outcome outcome =
      invoke({"check", scratch_file("gfx900.s", kernel("one")),
              scratch_file("any.s", "one:\n s_endpgm\n"), "--target=gfx942", "--kernel=one"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(has(outcome.err, "is for gfx900"));
}

TEST(Selection, SteeringMayNotContradictItself) {
  const std::string path = scratch_file("steering.s",
                                        "  s_cbranch_scc1 done\n"
                                        "  s_cbranch_vccz loop\n"
                                        "  s_nop 0\n"
                                        "loop:\n"
                                        "  s_nop 1\n"
                                        "  s_cbranch_execz loop\n"
                                        "done:\n"
                                        "  s_endpgm\n");
  const auto run = [&](const std::string& one, const std::string& other) {
    return invoke({"run", path, "--target=gfx900", one, other});
  };
  EXPECT_EQ(run("--take=loop", "--trips=loop=3").status, 0);
  EXPECT_EQ(run("--take=done", "--take=done").status, 0);
  EXPECT_TRUE(has(run("--trips=loop=3", "--trips=loop=4").err, "twice for the loop at `loop`"));
  EXPECT_TRUE(has(run("--trips=loop=3", "--trips=6=4").err, "twice for the loop at `6`"));
  EXPECT_TRUE(
      has(run("--take=loop", "--take=done").err, "`--take done` contradicts `--take loop`"));
  EXPECT_TRUE(has(run("--take=done", "--trips=loop=3").err, "contradicts `--trips loop=3`"));
}

}  // namespace
}  // namespace wavesim::test
