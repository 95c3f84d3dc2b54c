// `wavesim opt` as a user runs it.
#include <gtest/gtest.h>

#include <algorithm>

#include "opt/float_mode.h"
#include "tests/cli/invoke.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

constexpr std::string_view kKernel =
    "kernel:\r\n"
    "\tds_read_b32 v2, v0\r\n"
    "\tds_read_b32 v3, v0 offset:4\r\n"
    "\ts_waitcnt lgkmcnt(0)  ; both\r\n"
    "\tv_add_u32 v2, v2, v3\r\n"
    "\tv_add_u32 v2, v2, v1\r\n"
    "\tds_write_b32 v0, v2\r\n"
    "\ts_endpgm\r\n";

Outcome optimize(std::string_view text, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"opt", scratch_file("in.s", text), "--target", "gfx900"});
  return invoke(options);
}

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TEST(OptCommand, WritesAssemblyToStdoutAndTheReportToStderr) {
  const Outcome outcome = optimize(kKernel);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out,
            "kernel:\r\n"
            "\tds_read2_b32 v[2:3], v0 offset1:1\r\n"
            "\ts_waitcnt lgkmcnt(0)  ; both\r\n"
            "\tv_add3_u32 v2, v2, v3, v1\r\n"
            "\tds_write_b32 v0, v2\r\n"
            "\ts_endpgm\r\n");
  EXPECT_TRUE(has(outcome.err, "in.s:2: read2 [merge]")) << outcome.err;
  EXPECT_TRUE(has(outcome.err, "instructions 7 -> 5, bytes 40 -> 32")) << outcome.err;
  EXPECT_EQ(optimize(outcome.out).out, outcome.out);
}

TEST(OptCommand, FoldsNumbersButNotSymbols) {
  const auto with_shift = [](const std::string& amount) {
    return ".set n, 2\nk:\nv_ashrrev_i32 v1, " + amount + ", -16\nds_write_b32 v0, v1\ns_endpgm\n";
  };
  EXPECT_TRUE(has(optimize(with_shift("2")).out, "v_mov_b32_e32 v1, -4"));
  EXPECT_EQ(optimize(with_shift("n")).out, with_shift("n"));
}

TEST(OptCommand, ReportsOnStdoutWhenItWritesAFile) {
  const std::string path = scratch_path("out.s");
  const Outcome outcome = optimize(kKernel, {"-o", path, "--format", "json", "--passes", "merge"});
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(has(outcome.out, R"("rule": "read2")")) << outcome.out;
  EXPECT_FALSE(has(outcome.out, "add3"));
  EXPECT_TRUE(has(read_file(path), "ds_read2_b32"));
}

TEST(OptCommand, DiffOnlySuggests) {
  const Outcome outcome = optimize(kKernel, {"--diff", "--passes", "peephole"});
  EXPECT_TRUE(has(outcome.out, "+\tv_add3_u32")) << outcome.out;
  EXPECT_FALSE(has(outcome.out, "read2"));
  EXPECT_EQ(read_file(scratch_path("in.s")), kKernel);
}

TEST(OptCommand, ExplainsNearMissesOnRequest) {
  const std::string text = "ds_read_b32 v2, v0\nds_read_b32 v4, v0 offset:4\n";
  const std::string note =
      "in.s:1: note: not merged with line 2: the destinations are not adjacent";
  EXPECT_FALSE(has(optimize(text).err, note));
  EXPECT_TRUE(has(optimize(text, {"--explain"}).err, note));
}

TEST(OptCommand, RefusesAnUnknownPass) {
  const Outcome outcome = optimize(kKernel, {"--passes", "merge,inline"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(has(outcome.err, "unknown pass 'inline'")) << outcome.err;
}

TEST(OptCommand, LeavesARoutineWithAnUnknownInstructionAndSaysSo) {
  const std::string text = "v_mov_b32 v1, 0\nv_frobnicate v2\ns_endpgm\n";
  const Outcome outcome = optimize(text);
  EXPECT_EQ(outcome.out, text);
  EXPECT_TRUE(has(outcome.err, "in.s:2: note: this routine is not optimized")) << outcome.err;
}

TEST(OptCommand, PadsTheInputsErrorsOnlyIfTheRewritesPayForIt) {
  const std::string error = "v_mov_b32 v0, v3\nv_add_f32 v1, v0, v2 row_shr:1\n";
  const Outcome unpaid = optimize(error);
  EXPECT_EQ(unpaid.out, error);
  EXPECT_TRUE(has(unpaid.err, "1 error of the input left")) << unpaid.err;
  EXPECT_TRUE(has(optimize(error, {"--werror"}).out, "s_nop 1"));
  const std::string dead = "v_mov_b32 v9, 1\nv_mov_b32 v9, 2\nv_mov_b32 v9, 3\nv_mov_b32 v9, 4\n";
  EXPECT_TRUE(has(optimize(dead + error).out, "s_nop 1"));
}

TEST(OptCommand, MakesNoErrorWorse) {
  const std::string text =
      "v_mov_b32 v0, v3\ns_mov_b32 s9, 0\nv_add_f32 v1, v0, v2 row_shr:1\ns_mov_b32 s9, 1\n";
  EXPECT_EQ(optimize(text).out, text);
}

TEST(OptCommand, PadsTheInputsWarningsOnlyOnRequest) {
  const std::string may_alias = "buffer_load_dword v0, s[0:3], 0 offen lds\nds_read_b32 v1, v2\n";
  const std::string on_impossible_path =
      "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 a\nglobal_load_dword v0, v[2:3], off\n"
      "a:\ns_cmp_eq_u32 s0, 0\ns_cbranch_scc0 b\nv_add_f32 v1, v0, v0\nb:\n";
  for (const std::string& warning : {may_alias, on_impossible_path}) {
    EXPECT_EQ(optimize(warning).out, warning);
    EXPECT_TRUE(has(optimize(warning, {"--werror"}).out, "vmcnt(0)"));
  }
}

TEST(OptCommand, ShortensAClauseWhoseLoadsItMerges) {
  const std::string path = scratch_file(
      "clause.s",
      "s_clause 2\nglobal_load_b32 v0, v9, s[0:1]\nglobal_load_b32 v1, v9, s[0:1] offset:4\n"
      "global_load_b32 v4, v8, s[0:1]\ns_waitcnt vmcnt(0)\n");
  EXPECT_EQ(invoke({"opt", path, "--target", "gfx1100"}).out,
            "s_clause 0x1\nglobal_load_b64 v[0:1], v9, s[0:1]\nglobal_load_b32 v4, v8, s[0:1]\n"
            "s_waitcnt vmcnt(0)\n");
}

TEST(OptCommand, TakesTheFloatModeFromTheDescriptor) {
  const auto kernel = [](const std::string& first, const std::string& fields) {
    return "k:\n" + first +
           "v_add_f32 v1, v0, v2\nv_med3_f32 v1, v1, 0, 1.0\nds_write_b32 v0, v1\n" +
           "s_endpgm\n.rodata\n.amdhsa_kernel k\n" + fields + ".end_amdhsa_kernel\n";
  };
  EXPECT_FALSE(has(optimize(kernel("", "")).out, "v_med3"));
  EXPECT_TRUE(has(optimize(kernel("", ".amdhsa_dx10_clamp 0\n")).out, "v_med3"));
  EXPECT_TRUE(
      has(optimize(kernel("s_setreg_b32 hwreg(HW_REG_MODE, 8, 1), s0\n", "")).out, "v_med3"));
}

TEST(FloatModes, AreUnknownWhereTheTextLeavesDoubt) {
  const opt::FloatModes modes = opt::read_float_modes(
      ".amdhsa_kernel plain\r\n .amdhsa_ieee_mode 0 ; off\r\n /* .amdhsa_dx10_clamp 0 */\r\n"
      " .amdhsa_float_denorm_mode_32 3\r.end_amdhsa_kernel\r\n"
      ".amdhsa_kernel symbol\n .amdhsa_ieee_mode wanted\n.end_amdhsa_kernel\n"
      ".amdhsa_kernel condition\n.if A\n .amdhsa_ieee_mode 0\n.endif\n.end_amdhsa_kernel\n");
  ASSERT_EQ(modes.size(), 1U);
  EXPECT_FALSE(modes.at("plain").ieee);
  EXPECT_TRUE(modes.at("plain").clamps_nan);
  EXPECT_EQ(modes.at("plain").denormals, opt::Denormals::keep);
}

}  // namespace
}  // namespace wavesim::test
