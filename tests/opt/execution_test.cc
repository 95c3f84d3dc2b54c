// Real kernels leave the same bytes before and after `opt`, when the simulator executes them.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "exec/formats.h"
#include "tests/cli/invoke.h"
#include "tests/launch/harness.h"
#include "tests/launch/random_kernel.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

using Launch = exec::LaunchOptions (*)(const exec::Argument& output);

std::vector<uint32_t> output_of(const std::string& text, Launch launch, size_t dwords) {
  std::vector<uint32_t> output(dwords);
  const exec::Argument buffer = borrowed(output);
  const sim::RunSummary summary = Loaded(text).run(launch(buffer));
  EXPECT_TRUE(summary.choices.empty());
  EXPECT_TRUE(summary.unexecuted.empty());
  EXPECT_EQ(buffer.buffer->first_unknown(), std::nullopt);
  return output;
}

void expect_same_output(const std::string& path, Launch launch, size_t dwords) {
  const Outcome optimized = invoke({"opt", path});
  ASSERT_LE(optimized.status, 1) << optimized.err;
  ASSERT_NE(optimized.err.find(" rewrite"), std::string::npos) << optimized.err;
  EXPECT_EQ(("\n" + optimized.err).find("\n0 rewrites"), std::string::npos) << optimized.err;
  const std::string original = read_file(path);
  ASSERT_NE(optimized.out, original);

  const std::vector<uint32_t> before = output_of(original, launch, dwords);
  const std::vector<uint32_t> after = output_of(optimized.out, launch, dwords);
  EXPECT_GT(std::ranges::count_if(before, [](uint32_t dword) { return dword != 0; }), 100);
  EXPECT_EQ(std::ranges::mismatch(before, after).in1 - before.begin(), std::ssize(before));
}

exec::LaunchOptions launch_random_kernel(const exec::Argument& output) {
  static std::vector<uint32_t> input(256);
  for (uint32_t i = 0; i < input.size(); ++i) input[i] = (i * 0x9e3779b9) >> (i % 3 * 11);
  return {.grid = {{1, 1, 3}},
          .block = {{24, 4, 1}},
          .arguments = {output, exec::parse_argument("u8:200"), borrowed(input),
                        exec::Argument::of(5)}};
}

// One tile of 128 by 128, whose rows lie 4,096 elements apart.
exec::LaunchOptions launch_gemm(const exec::Argument& output) {
  constexpr int kDepth = 192;
  static std::vector<uint16_t> a(size_t{128} * kDepth);
  static std::vector<uint16_t> b(a.size());
  std::mt19937 random(1);
  for (std::vector<uint16_t>* matrix : {&a, &b}) {
    for (uint16_t& half : *matrix)
      half = exec::encode(exec::kF16, static_cast<int>(random() % 31) - 15);
  }
  return {.grid = {{1, 1, 1}},
          .dynamic_lds = 32768,
          .arguments = {borrowed(a), borrowed(b), output, exec::Argument::of(kDepth)}};
}

// `opt` leaves a kernel alone if it calls through a pointer, so each index into the table becomes
// 0.
std::string with_direct_calls(std::string source) {
  constexpr std::string_view kTable = "functions[";
  const size_t definition = source.find(kTable);
  for (size_t at = definition; (at = source.find(kTable, at + 1)) != std::string::npos;) {
    source.insert(at + kTable.size(), "0 & ");
  }
  return source;
}

// NOLINTNEXTLINE(bugprone-command-processor): the commands are this file's own.
bool succeeds(const std::string& command) { return std::system(command.c_str()) == 0; }

TEST(OptExecution, RandomKernelsKeepTheirResults) {
  if (!succeeds("command -v clang-22 >/dev/null")) GTEST_SKIP() << "needs clang 22";
  unsigned seed = 0;
  for (const char* target : {"gfx803", "gfx942", "gfx1030"}) {
    SCOPED_TRACE(target);
    const std::string source =
        scratch_file("random.cl", with_direct_calls(random_kernels(++seed, 1)));
    const std::string path = scratch_path("random.s");
    ASSERT_TRUE(succeeds(cat("clang-22 -w -O2 -fno-strict-aliasing -target amdgcn-amd-amdhsa ",
                             "-nogpulib -cl-std=CL2.0 -cl-no-stdinc -mcpu=", target, " -S '",
                             source, "' -o '", path, "'")));
    expect_same_output(path, launch_random_kernel, 16 + size_t{288} * 20);
  }
}

TEST(OptExecution, TritonGemmsKeepTheirResults) {
  for (const char* target : {"gfx942", "gfx1100"}) {
    SCOPED_TRACE(target);
    expect_same_output(cat("tests/launch/triton/gemm_", target, ".amdgcn"), launch_gemm,
                       size_t{128} * 4096);
  }
}

}  // namespace
}  // namespace wavesim::test
