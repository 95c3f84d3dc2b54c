#include <gtest/gtest.h>

#include <cstdio>
#include <stdexcept>
#include <string>

#include "api/wavesim.h"

namespace wavesim::api {
namespace {

const Options kVega{.target = "gfx900"};
const std::string kProducer = "  v_readfirstlane_b32 s4, v0 ; kept\n";
const std::string kConsumer = "  global_load_dword v1, v2, s[4:5]\n";

TEST(Library, BothEnginesNameTheHazard) {
  const Program program = Program::from_text(kProducer + kConsumer, kVega, "made.s");
  for (const Report& report : {program.check(), program.run().report}) {
    EXPECT_FALSE(report.is_safe());
    ASSERT_EQ(report.hazards.size(), 1U);
    const Hazard& hazard = report.hazards.front();
    EXPECT_EQ(hazard.producer.text, "v_readfirstlane_b32 s4, v0");
    EXPECT_EQ(hazard.consumer.file, "made.s");
    EXPECT_EQ(hazard.consumer.line, 2U);
    EXPECT_EQ(hazard.required, 5);
    EXPECT_EQ(hazard.actual, 0);
  }
}

TEST(Library, FixOutlivesItsSource) {
  const Program fixed = Program::from_text(kProducer + kConsumer, kVega).fix();
  EXPECT_EQ(fixed.text(), kProducer + "  s_nop 4\n" + kConsumer);
  EXPECT_TRUE(fixed.check().is_safe());
  EXPECT_TRUE(fixed.run().report.is_safe());
}

TEST(Library, PaddingCostsCycles) {
  const Program program = Program::from_file("traces/examples/missing_nop.s");
  EXPECT_GT(program.fix().run().cycles, program.run().cycles);
}

TEST(Library, TakesAnotherTable) {
  const std::string code = kProducer + "  buffer_load_dword v1, off, s[4:7], 0\n";
  EXPECT_TRUE(Program::from_text(code, {.target = "gfx700", .rules = "llvm"}).check().is_safe());
  EXPECT_FALSE(Program::from_text(code, {.target = "gfx700", .rules = "aco"}).check().is_safe());
}

TEST(Library, UnreadCodeIsNeverSafe) {
  const Program program = Program::from_text("s_nop 0\nv_frobnicate_b32 v0, v1\ns_endpgm\n", kVega);
  for (const Report& report : {program.check(), program.run().report}) {
    EXPECT_FALSE(report.is_safe());
    ASSERT_EQ(report.gaps.size(), 1U);
    EXPECT_EQ(report.gaps.front().site.line, 2U);
  }
  EXPECT_THROW(program.fix(), std::runtime_error);
}

TEST(Library, BadInputThrows) {
  EXPECT_THROW(Program::from_text(kProducer), std::runtime_error);
  EXPECT_THROW(Program::from_text(kProducer, {.target = "gfx1"}), std::runtime_error);
  EXPECT_THROW(Program::from_text(kProducer, {.target = "gfx1100", .wave_size = 48}),
               std::runtime_error);
  EXPECT_THROW(Program::from_file("no/such/file.s", kVega), std::runtime_error);
}

TEST(Library, ExamplePrintsSafeCode) {
  FILE* example = popen("api/example", "r");  // NOLINT(bugprone-command-processor): a constant.
  ASSERT_NE(example, nullptr);
  std::string output(4096, '\0');
  output.resize(std::fread(output.data(), 1, output.size(), example));
  EXPECT_EQ(pclose(example), 0);
  EXPECT_NE(output.find("s_nop"), std::string::npos) << output;
  EXPECT_TRUE(Program::from_text(output, {.target = "gfx942:xnack-"}).check().is_safe());
}

}  // namespace
}  // namespace wavesim::api
