// MFMA hazards of gfx908 to gfx950. D is the result, A and B are multiplied, and C is added.
//
// Sources: LLVM's GCNHazardRecognizer and the tables of required independent instructions in the
// CDNA manuals.
#include "hazards/catalogue.h"

namespace wavesim::hazards {
namespace {

using enum Stance;
using enum HazardKind;
using enum Relation;

constexpr Sources kBoth = kLlvm | kManual;
constexpr std::string_view kCdna2On = "gfx90a..gfx950";
constexpr std::string_view kCdna3On = "gfx942..gfx950";

constexpr Selection kXdl = {"xdl", "writes"};
constexpr Selection kXdl2 = {"xdl passes=2", "writes"};
constexpr Selection kSgemm = {"sgemm", "writes"};
constexpr Selection kDgemm4 = {"dgemm4x4", "writes"};
constexpr Selection kDgemm16 = {"dgemm !dgemm4x4", "writes"};

// The passes that producers have.
const Passes kP = {2, 8, 16};
const Passes kP942 = {2, 4, 8, 16};
const Passes kLongP = {4, 8, 16};

// clang-format off

// D of an XDL or SGEMM instruction is complete at one time for every kind of consumer.
void add_result_rows(Hazard& hazard, Stance stance, Sources sources, const Selection& consumer, int sooner = 0) {
  hazard.distance(stance, sources, "gfx90a", kXdl,   consumer, kP + 3 - sooner)
        .distance(stance, sources, "gfx942", kXdl,   consumer, kP942 + 3 - sooner)
        .distance(stance, sources, "gfx950", kXdl2,  consumer, 5 - sooner)
        .distance(stance, sources, "gfx950", kXdl,   consumer, kLongP + 4 - sooner)
        .distance(stance, sources, kCdna3On, kSgemm, consumer, kP + 2 - sooner);
}

void add_early_dgemm_rows(Hazard& hazard, const Selection& consumer) {
  hazard.distance(error, kBoth, kCdna2On,         kDgemm4,  consumer, 6)
        .distance(error, kBoth, "gfx90a..gfx942", kDgemm16, consumer, 11)
        .distance(error, kBoth, "gfx950",         kDgemm16, consumer, 19);
}

void add_results(Catalogue& rules) {
  constexpr Selection kAOrB = {"mfma", "src0 src1 src3"};
  Hazard& to_factor = rules.hazard("mfma-result-factor", raw, "an MFMA reads A or B before an earlier MFMA has written it")
      .known_as("checkMAIHazards")
      .example("gfx942", "v_mfma_f32_4x4x1_16b_f32 v[0:3], v8, v9, v[0:3]; v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v9, v[4:7]")
      .distance(error, kBoth, "gfx908", kXdl, kAOrB, 4);
  add_result_rows(to_factor, error, kBoth, kAOrB);
  add_early_dgemm_rows(to_factor, kAOrB);

  constexpr Selection kValuReads = {"valu !mfma", "reads"};
  Hazard& to_valu = rules.hazard("mfma-result-valu", raw, "a VALU reads an MFMA's result before it is written")
      .known_as("checkMAIVALUHazards")
      .example("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]; v_add_f32 v8, v0, v9")
      .distance(error, kBoth, "gfx908", kXdl, {"accvgpr_read", "reads"}, kP + 2);
  add_result_rows(to_valu, error, kBoth, kValuReads);
  add_early_dgemm_rows(to_valu, kValuReads);

  constexpr Selection kMemoryReads = {"vmem | ds | exp", "reads"};
  Hazard& to_memory = rules.hazard("mfma-result-memory", raw, "a memory instruction reads an MFMA's result before it is written")
      .known_as("checkMAIVALUHazards")
      .example("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]; ds_write_b32 v8, v0")
      .distance(error, kBoth, kCdna2On, kDgemm4,  kMemoryReads, 9)
      .distance(error, kBoth, kCdna2On, kDgemm16, kMemoryReads, 18);
  add_result_rows(to_memory, error, kBoth, kMemoryReads);

  constexpr Selection kValuWrites = {"valu !mfma", "writes"};
  constexpr Selection kLoadWrites = {"vmem | ds", "writes"};
  Hazard& overwritten = rules.hazard("mfma-result-overwritten", waw, "an MFMA's result lands after a later write of the same registers")
      .known_as("checkMAIVALUHazards")
      .example("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0; v_mov_b32 v0, 0")
      .distance(error,   kBoth,   "gfx908", kXdl,     {"accvgpr_write", "writes"}, kP - 1)
      .distance(error,   kBoth,   kCdna2On, kDgemm4,  kValuWrites,                 6)
      .distance(error,   kBoth,   kCdna2On, kDgemm16, kValuWrites,                 11)
      .distance(warning, kManual, "gfx950", kDgemm16, kValuWrites,                 19)
      .distance(warning, kLlvm,   kCdna2On, kDgemm4,  kLoadWrites,                 6)
      .distance(warning, kLlvm,   kCdna2On, kDgemm16, kLoadWrites,                 11);
  add_result_rows(overwritten, error, kBoth, kValuWrites);
  add_result_rows(overwritten, warning, kLlvm, kLoadWrites);

  // The jump itself is one of the wait states.
  Hazard& to_outside = rules.hazard("mfma-result-call", raw, "code outside this program may use an MFMA's result before it is written")
      .example("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]; s_setpc_b64 s[30:31]")
      .distance(warning, kInferred, "gfx908",         kXdl,     {"leaves"}, kP + 1)
      .distance(warning, kInferred, kCdna2On,         kDgemm4,  {"leaves"}, 8)
      .distance(warning, kInferred, "gfx90a..gfx942", kDgemm16, {"leaves"}, 17)
      .distance(warning, kInferred, "gfx950",         kDgemm16, {"leaves"}, 18);
  add_result_rows(to_outside, warning, kInferred, {"leaves"}, 1);
}

// What C needs when it cannot be forwarded as a whole.
void add_accumulator_rows(Hazard& hazard, Stance stance, Sources sources, Relation relation, Opcodes opcodes) {
  const Selection any = {"mfma", "src2", relation};
  const Selection xdl = {"xdl", "src2", relation};
  const Selection others = {"sgemm | dgemm", "src2", relation};
  hazard.distance(stance, sources, "gfx942",         kXdl,     any,    kP942 + 1).opcodes(opcodes)
        .distance(stance, sources, "gfx950",         kXdl,     any,    kLongP + 2).opcodes(opcodes)
        .distance(stance, sources, "gfx950",         kXdl2,    xdl,    4).opcodes(opcodes)
        .distance(stance, sources, "gfx950",         kXdl2,    others, 3).opcodes(opcodes)
        .distance(stance, sources, kCdna3On,         kSgemm,   others, kP).opcodes(opcodes);
}

void add_accumulators(Catalogue& rules) {
  constexpr Selection kPartOfC = {"mfma", "src2", partial};
  constexpr Selection kAllOfC = {"mfma", "src2", exact};
  constexpr Selection kOthersPartOfC = {"sgemm | dgemm", "src2", partial};
  Hazard& in_part = rules.hazard("mfma-accumulator-overlap", raw, "an MFMA's C overlaps an earlier result only in part, so it is not forwarded")
      .known_as("checkMAIHazards")
      .example("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[8:9], v[10:11], v[0:3]; v_mfma_f32_16x16x16_f16 v[2:5], v[8:9], v[10:11], v[2:5]")
      .distance(error,   kBoth,   "gfx908",         kXdl,     kPartOfC,                   2)
      .distance(error,   kBoth,   "gfx90a",         kXdl,     {"xdl", "src2", partial},   kP)
      .distance(error,   kBoth,   "gfx90a",         kXdl,     {"dgemm", "src2", partial}, kP + 1)
      .distance(warning, kManual, "gfx942",         kSgemm,   {"xdl", "src2", partial},   kP)
      .distance(error,   kBoth,   kCdna2On,         kDgemm4,  kOthersPartOfC,             4)
      .distance(error,   kBoth,   "gfx90a..gfx942", kDgemm16, kOthersPartOfC,             9)
      .distance(error,   kBoth,   "gfx950",         kDgemm16, kOthersPartOfC,             17);
  add_accumulator_rows(in_part, error, kBoth, partial, Opcodes::any);

  constexpr Selection kSgemm2 = {"sgemm passes=2", "writes"};
  Hazard& chained = rules.hazard("mfma-accumulator-chain", raw, "an MFMA accumulates onto a result that cannot be forwarded yet")
      .known_as("checkMAIHazards")
      .example("gfx942", "v_mfma_f32_4x4x1_16b_f32 v[0:3], v8, v9, v[0:3]; v_mfma_f32_4x4x1_16b_f32 v[0:3], v8, v9, v[0:3]")
      .distance(error,   kBoth,   kCdna3On, kXdl2,   kAllOfC,                           2)
      .distance(error,   kBoth,   kCdna3On, kSgemm2, {"sgemm | dgemm", "src2", exact},  2)
      .distance(warning, kLlvm,   "gfx942", kSgemm2, {"xdl", "src2", exact},            2)
      .distance(error,   kBoth,   "gfx950", kSgemm2, {"xdl", "src2", exact},            2)
      .distance(error,   kBoth,   kCdna2On, kDgemm4, {"dgemm4x4", "src2", exact},       4)
      .distance(warning, kManual, "gfx942", kSgemm,  {"xdl", "src2", exact},            Passes{8, 16})
      .distance(warning, kManual, "gfx908", kXdl,    kAllOfC,                           2).opcodes(Opcodes::different_passes)
      .distance(warning, kManual, "gfx90a", kXdl,    kAllOfC,                           kP).opcodes(Opcodes::different_passes);
  add_accumulator_rows(chained, omit, kManual, exact, Opcodes::different_passes);
  add_accumulator_rows(chained, warning, kLaterLlvm, exact, Opcodes::different);

  constexpr Selection kReadsC = {"xdl", "src2"};
  constexpr Selection kValuWrites = {"valu !mfma", "writes"};
  rules.hazard("mfma-accumulator-overwritten", war, "an MFMA's C is overwritten before it has been read")
      .known_as("checkMAIVALUHazards")
      .example("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[8:9], v[10:11], v[4:7]; v_mov_b32 v4, 0")
      .distance(error,   kBoth,   "gfx908", kReadsC, {"accvgpr_write", "writes"}, Passes{8, 16} - 3)
      .distance(error,   kBoth,   "gfx90a", kReadsC, kValuWrites,                 kP - 1)
      .distance(warning, kManual, "gfx90a", kReadsC, kValuWrites,                 Passes{8, 16} + 3)
      .distance(error,   kBoth,   kCdna3On, kReadsC, kValuWrites,                 kP942 - 1)
      .distance(warning, kLlvm,   "gfx90a", kReadsC, {"vmem | ds", "writes"},     kP - 1)
      .distance(warning, kLlvm,   kCdna3On, kReadsC, {"vmem | ds", "writes"},     kP942 - 1);
}

void add_inputs(Catalogue& rules) {
  rules.hazard("valu-result-mfma", raw, "an MFMA reads a register before a VALU has written it")
      .known_as("checkMAIHazards")
      .example("gfx942", "v_mov_b32 v4, 0; v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]")
      .distance(error, kBoth, "gfx908", {"valu", "writes vgpr"},       {"mfma | accvgpr_write", "reads"}, 2)
      .distance(error, kBoth, kCdna2On, {"valu !mfma !dot", "writes vector"}, {"mfma", "reads"},          2);

  rules.hazard("valu-exec-mfma", raw, "an MFMA reads EXEC before a VALU has written it")
      .known_as("checkMAIHazards")
      .example("gfx942", "v_cmpx_eq_u32 vcc, v8, v9; v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]")
      .distance(error, kBoth, "gfx908", {"valu", "writes exec"}, {"mfma | accvgpr_write", "reads"}, 4)
      .distance(error, kBoth, kCdna2On, {"valu", "writes exec"}, {"mfma", "reads"},                 4);

  constexpr Selection kAccWrite = {"accvgpr_write", "writes"};
  rules.hazard("accvgpr-write", raw, "an AGPR is read before v_accvgpr_write has written it")
      .known_as("checkMAIHazards")
      .example("gfx908", "v_accvgpr_write_b32 a0, 0; v_accvgpr_read_b32 v0, a0")
      .distance(error, kBoth, "gfx908", kAccWrite, {"mfma", "src2"},                     1)
      .distance(error, kBoth, "gfx908", kAccWrite, {"mfma | accvgpr_read", "src0 src1"}, 3);

  constexpr Selection kMemoryReads = {"vmem | ds", "reads"};
  rules.hazard("matrix-delays-memory-read", raw, "a memory instruction reads a VGPR whose write the matrix unit has delayed")
      .known_as("checkMAILdStHazards")
      .example("gfx908", "v_accvgpr_read_b32 v0, a0; ds_write_b32 v1, v0")
      .distance(error, kLlvm, "gfx908", {"accvgpr_read", "writes"},                                 kMemoryReads, 2)
      .distance(error, kLlvm, "gfx908", {"valu !mfma !accvgpr_read !accvgpr_write", "writes vgpr"}, kMemoryReads, 2).via("accvgpr_read | accvgpr_write")
      .distance(error, kLlvm, "gfx90a", {"valu", "writes vector"},                                  kMemoryReads, 2).via("dgemm");

  rules.hazard("dgemm-fma64", order, "an f64 multiply-add issues too soon after an f64 MFMA")
      .known_as("checkMAIVALUHazards")
      .example("gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], v[0:1]; v_fma_f64 v[6:7], v[8:9], v[8:9], v[8:9]")
      .distance(error, kLlvm, kCdna2On, {"dgemm"}, {"fma64"}, 2);
}
// clang-format on

}  // namespace

void add_matrix_rules(Catalogue& rules) {
  add_results(rules);
  add_accumulators(rules);
  add_inputs(rules);
}

}  // namespace wavesim::hazards
