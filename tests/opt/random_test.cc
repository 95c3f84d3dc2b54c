// Seeded random programs give the same registers and memory before and after.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "asm/program_builder.h"
#include "support/text.h"
#include "tests/opt/harness.h"
#include "tests/opt/random_program.h"

namespace wavesim::test {
namespace {

std::vector<isa::Target> targets() {
  std::vector<isa::Target> all;
  for (const char* name : {"gfx600", "gfx803", "gfx900", "gfx90a:xnack-", "gfx942", "gfx1010",
                           "gfx1030", "gfx1100", "gfx1200"}) {
    all.push_back(isa::parse_target(name));
  }
  all.push_back(isa::parse_target("gfx1100"));
  all.back().wave_size = 64;
  return all;
}

// WAVESIM_SEEDS=N runs more than the tests can afford.
uint32_t seed_count() {
  const char* text = std::getenv("WAVESIM_SEEDS");
  return text != nullptr ? std::stoul(text) : 24;
}

opt::Options options_for(uint32_t seed) {
  opt::Options options{.contract = seed % 4 == 3};
  if (seed % 4 == 1) options.other_mode = opt::kHipMode;
  if (seed % 4 == 2) options.other_mode = opt::kGraphicsMode;
  return options;
}

// Labels are numbered afresh in each program.
std::string with_own_labels(std::string text, uint32_t seed) {
  for (size_t at = text.find(".L"); at != std::string::npos; at = text.find(".L", at + 1)) {
    text.insert(at + 2, cat(seed, '_'));
  }
  return text;
}

struct Campaign {
  std::map<std::string_view, int> rewrites;  // By rule.
  std::vector<std::pair<isa::Target, std::string>> outputs;
  std::vector<std::string> failures;

  void run(const isa::Target& target, uint32_t seed) {
    const Program before = padded(assembly::assemble(random_program(seed, target), target));
    const opt::Options options = options_for(seed);
    const Optimized after = optimized(before, options);
    for (const opt::Rewrite& rewrite : after.report.rewrites) ++rewrites[rewrite.rule];
    outputs.back().second += with_own_labels(text_of(after.program), seed);
    std::string fault = difference(before, after.program, options, seed / 4 + seed * 4);
    if (after.report.after.cycles > after.report.before.cycles) fault += " it is slower";
    if (fault.empty()) return;
    failures.push_back(cat(target.name(), " seed ", seed, ": ", fault, "\n", text_of(before),
                           "\nbecame\n", text_of(after.program)));
  }
};

const Campaign& campaign() {
  static const Campaign kCampaign = [] {
    Campaign result;
    uint32_t seed = 0;
    for (const isa::Target& target : targets()) {
      result.outputs.emplace_back(target, "");
      for (uint32_t i = 0; i < seed_count(); ++i) result.run(target, seed++);
    }
    return result;
  }();
  return kCampaign;
}

TEST(RandomPrograms, KeepTheirResults) {
  EXPECT_TRUE(campaign().failures.empty())
      << campaign().failures.size() << " failures, the first on " << campaign().failures.front();
}

TEST(RandomPrograms, ExerciseEveryPass) {
  for (const auto& [rule, count] : campaign().rewrites) RecordProperty(std::string(rule), count);
  for (const char* rule :
       {"dead", "constant", "copy", "coalesce", "neg", "clamp", "offset", "add3", "med3", "fma",
        "shorten", "read2", "write2", "wider-load", "wider-store"}) {
    EXPECT_TRUE(campaign().rewrites.contains(rule)) << rule;
  }
}

TEST(RandomPrograms, AssembleAfterwards) {
  for (const auto& [target, text] : campaign().outputs) {
    const std::optional<std::string> errors = assembler_errors(text, target);
    if (!errors) GTEST_SKIP() << "llvm-mc-22 is not installed";
    EXPECT_EQ(errors->substr(0, 2000), "") << target.name();
  }
}

// The witness has to be able to object.
TEST(Interpreter, SeesWrongRewrites) {
  const isa::Target target = isa::parse_target("gfx900");
  const std::vector<std::pair<const char*, const char*>> wrong = {
      {"v_add_f32 v0, v1, v2", "v_add_f32 v0, v2, v1"},
      {"v_mov_b32 v0, 1\ns_not_b32 exec_lo, exec_lo\nv_mov_b32 v0, 2",
       "s_not_b32 exec_lo, exec_lo\nv_mov_b32 v0, 2"},
      {"v_add_u32 v0, 16, v10\nglobal_load_dword v0, v0, s[20:21]",
       "global_load_dword v0, v10, s[20:21] offset:16"},
      {"ds_write_b32 v11, v1\nds_read_b32 v0, v10", "ds_read_b32 v0, v10\nds_write_b32 v11, v1"},
      {"buffer_load_dword v0, off, s[16:19], 0\nbuffer_load_dword v1, off, s[16:19], 0 offset:4",
       "buffer_load_dwordx2 v[0:1], off, s[16:19], 0"},
      {"ds_write_b32 v10, v1\ns_waitcnt lgkmcnt(0)\ns_barrier",
       "ds_write_b32 v10, v1\ns_waitcnt lgkmcnt(1)\ns_barrier"},
  };
  for (const auto& [before, after] : wrong) {
    bool is_seen = false;
    for (uint32_t seed = 0; seed < 64 && !is_seen; ++seed) {
      is_seen = !difference(assembly::assemble(before, target), assembly::assemble(after, target),
                            {}, seed)
                     .empty();
    }
    EXPECT_TRUE(is_seen) << before;
  }
}

}  // namespace
}  // namespace wavesim::test
