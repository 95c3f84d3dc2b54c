// The built-in parameters. A family is a few lines over its nearest relative.

#include <initializer_list>
#include <string_view>

#include "sim/machines/parameters.h"

namespace wavesim::sim {
namespace {

using isa::Family;
using enum Parameter;

constexpr std::string_view kSeen = "read from gfx942 and gfx950 thread traces";
constexpr std::string_view kFitted = "fitted to gfx942 and gfx950 thread traces";
constexpr std::string_view kSeenOnRdna = "read from gfx1100 and gfx1200 thread traces";
constexpr std::string_view kProfiler = "ROCm Compute Profiler manual, pipeline descriptions";
constexpr std::string_view kCalculator = "AMD matrix instruction calculator";
constexpr std::string_view kManual = "AMD instruction set manual";
constexpr std::string_view kAco = "estimate: Mesa ACO, aco_statistics.cpp";
constexpr std::string_view kMesa = "Mesa, ac_gpu_info.c";
constexpr std::string_view kGuess = "estimate: no measurement";

struct Setting {
  Parameter parameter;
  int value;
  std::string_view source;
};

struct Row {
  std::string_view instructions;
  int issue;
  int busy;
  int latency;
  Pipes pipes;
  std::string_view source;
};

// The new rows come before the old ones.
Parameters derive(Parameters parameters, std::initializer_list<Setting> settings,
                  std::initializer_list<Row> rows = {}) {
  for (const auto& [parameter, value, source] : settings) {
    parameters.set(parameter, value, std::string(source));
  }
  auto next = parameters.costs.begin();
  for (const Row& row : rows) {
    next = 1 + parameters.costs.insert(next, {isa::Selector(row.instructions), row.issue, row.busy,
                                              row.latency, row.pipes, std::string(row.source)});
  }
  return parameters;
}

Parameters measured(Parameters parameters) {
  parameters.calibrated = true;
  return parameters;
}

// For a family that has no recording of its own.
Parameters estimated(Parameters parameters) {
  const auto mark = [](std::string& source) {
    if (source == kSeen || source == kFitted || source == kSeenOnRdna) {
      source = "estimate: " + source;
    }
  };
  for (Parameters::Value& value : parameters.values) mark(value.source);
  for (Cost& cost : parameters.costs) mark(cost.source);
  parameters.calibrated = false;
  return parameters;
}

Parameters gcn() {
  return derive({},
                {{simds, 4, kProfiler},
                 {wave_slots, 10, kProfiler},
                 {issue_period, 4, kProfiler},
                 {launch_latency, 200, kSeen},
                 {barrier_latency, 12, kSeen},
                 {taken_branch, 20, kSeen},
                 {fetch_bytes, 32, kSeen},
                 {fetch_latency, 20, kSeen},
                 {valu_to_memory, 8, kSeen},
                 {valu_to_scalar, 16, kSeen},
                 {valu_to_branch, 20, kSeen},
                 {salu_to_memory, 4, kSeen},
                 {salu_to_branch, 4, kSeen},
                 {matrix_to_whole_valu, 12, kSeen},
                 {matrix_reads, 4, kCalculator},
                 {matrix_wide_reads, 0, kCalculator},
                 {scoreboard, 0, kManual},
                 {pipe_stalls, 0, kManual},
                 {valu_surge, 0, kSeen},
                 {valu_ramp, 0, kSeen},
                 {valu_sleep, 0, kSeen},
                 {smem_hit_latency, 40, kSeen},
                 {smem_latency, 700, kFitted},
                 {smem_queue, 48, kSeen},
                 {lds_latency, 48, kSeen},
                 {lds_read_bytes, 128, kProfiler},
                 {lds_write_bytes, 64, kSeen},
                 {lds_queue, 16, kFitted},
                 {bus_cycles, 4, kProfiler},
                 {vmem_latency, 1100, kFitted},
                 {vmem_first_access, 600, kFitted},
                 {vmem_address_cycles, 4, kSeen},
                 {vmem_scatter_cycles, 64, kSeen},
                 {vmem_queue, 16, kFitted},
                 {vmem_window, 32, kSeen},
                 {vmem_load_cycles, 48, kFitted},
                 {vmem_store_cycles, 88, kFitted},
                 {vmem_wake, 8, kSeen},
                 {vmem_sleep, 140, kSeen},
                 {l2_latency, 300, kFitted},
                 {l2_cycles, 16, kSeen},
                 {l2_share, 96, kFitted}},
                {{"op=ds_*permute_b32", 4, 0, 4, Pipes::main, kSeen},
                 {"op=ds_write2_b32", 4, 12, 0, Pipes::main, kFitted},
                 {"vmem | ds | exp", 4, 0, 0, Pipes::main, kSeen},
                 {"any", 4, 4, 4, Pipes::main, kProfiler}});
}

Parameters gfx900() {
  return derive(
      gcn(), {},
      {{"f64 op=v_add_f64,v_min_f64,v_max_f64,v_cmp*", 32, 32, 32, Pipes::main, kAco},
       {"f64", 64, 64, 64, Pipes::main, kAco},
       {"trans | op=v_cvt_*,v_mul_lo_*32,v_mul_hi_*32 | mad64", 16, 16, 16, Pipes::main, kAco},
       {"shift64 | op=v_cmp*_i64,v_cmp*_u64", 8, 8, 8, Pipes::main, kAco}});
}

Parameters gfx908() {
  return derive(
      gfx900(), {{matrix_reads, 8, kCalculator}},
      {{"mfma", 4, 4, 8, Pipes::both, kCalculator}, {"f64 !trans", 8, 8, 8, Pipes::main, kGuess}});
}

Parameters gfx942() {
  return derive(gcn(), {{wave_slots, 8, kProfiler}},
                {{"dgemm | sgemm", 4, 4, 8, Pipes::all, kCalculator},
                 {"mfma", 4, 4, 12, Pipes::both, kCalculator},
                 {"trans f64", 32, 32, 32, Pipes::both, kGuess},
                 {"trans", 16, 16, 16, Pipes::both, kSeen},
                 {"op=v_pk_add_f32,v_pk_mul_f32,v_pk_fma_f32", 4, 4, 4, Pipes::all, kSeen}});
}

Parameters gfx950() {
  return derive(
      gfx942(),
      {{matrix_wide_reads, 4, kSeen},
       {lds_read_bytes, 256, kManual},
       {valu_surge, 36, kFitted},
       {valu_ramp, 28, kSeen},
       {valu_sleep, 400, kFitted}},
      {{"op=v_mfma_scale_*", 8, 4, 16, Pipes::both, kSeen},
       {"trans !f64 | permlane_swap | fp8_convert | mix_half | op=v_bitop3_b16", 8, 8, 8,
        Pipes::both, kSeen},
       {"!dpp !sdwa op=v_mov_b32,v_add_f32,v_sub_f32,v_subrev_f32,v_mul_f32,v_fma_f32,v_fmac_f32,"
        "v_fmamk_f32,v_fmaak_f32",
        4, 4, 4, Pipes::either, kSeen},
       {"!dpp !sdwa op=v_add_u32,v_sub_u32,v_subrev_u32,v_and_b32,v_or_b32,v_xor_b32,"
        "v_lshrrev_b32,v_ashrrev_i32,v_bitop3_b32,v_cndmask_b32",
        4, 4, 4, Pipes::spare, kSeen},
       {"valu !mfma !trans op=*_b64,*_u64,*_i64,*_f64,v_mad_*64_*32,v_mul_lo_*32,v_mul_hi_*32", 4,
        4, 4, Pipes::wide, kSeen}});
}

Parameters gfx10() {
  return derive({},
                {{simds, 4, kManual},
                 {wave_slots, 16, kMesa},
                 {issue_period, 1, kManual},
                 {launch_latency, 200, kGuess},
                 {barrier_latency, 14, kSeenOnRdna},
                 {taken_branch, 9, kSeenOnRdna},
                 {fetch_bytes, 64, kManual},
                 {fetch_latency, 0, kGuess},
                 {valu_to_memory, 17, kSeenOnRdna},
                 {valu_to_scalar, 6, kSeenOnRdna},
                 {valu_to_branch, 15, kSeenOnRdna},
                 {salu_to_memory, 9, kSeenOnRdna},
                 {salu_to_branch, 9, kSeenOnRdna},
                 {matrix_to_whole_valu, 0, kGuess},
                 {matrix_reads, 0, kGuess},
                 {matrix_wide_reads, 0, kGuess},
                 {scoreboard, 1, kManual},
                 {pipe_stalls, 0, kManual},
                 {valu_surge, 0, kGuess},
                 {valu_ramp, 0, kGuess},
                 {valu_sleep, 0, kGuess},
                 {smem_hit_latency, 30, kAco},
                 {smem_latency, 1400, kSeenOnRdna},
                 {smem_queue, 48, kGuess},
                 {lds_latency, 31, kSeenOnRdna},
                 {lds_read_bytes, 128, kManual},
                 {lds_write_bytes, 128, kManual},
                 {lds_queue, 16, kGuess},
                 {bus_cycles, 0, kSeenOnRdna},
                 {vmem_latency, 700, kGuess},
                 {vmem_first_access, 400, kSeenOnRdna},
                 {vmem_address_cycles, 1, kGuess},
                 {vmem_scatter_cycles, 32, kGuess},
                 {vmem_queue, 32, kGuess},
                 {vmem_window, 32, kGuess},
                 {vmem_load_cycles, 32, kGuess},
                 {vmem_store_cycles, 32, kGuess},
                 {vmem_wake, 0, kSeenOnRdna},
                 {vmem_sleep, 0, kSeenOnRdna},
                 {l2_latency, 320, kAco},
                 {l2_cycles, 16, kGuess},
                 {l2_share, 0, kGuess}},
                {{"f64", 16, 16, 22, Pipes::main, kAco},
                 {"trans", 1, 4, 10, Pipes::second, kAco},
                 {"mad64 | op=v_mul_lo_*32,v_mul_hi_*32", 4, 4, 8, Pipes::main, kAco},
                 {"shift64 | op=v_cmp*_i64,v_cmp*_u64", 2, 2, 6, Pipes::main, kAco},
                 {"valu", 1, 1, 5, Pipes::main, kAco},
                 {"salu", 1, 1, 2, Pipes::main, kAco},
                 {"vmem | ds | exp", 1, 0, 0, Pipes::main, kSeenOnRdna},
                 {"any", 1, 1, 1, Pipes::main, kSeenOnRdna}});
}

Parameters gfx11() {
  return derive(gfx10(), {{pipe_stalls, 1, kManual}},
                {{"delay_alu", 0, 0, 0, Pipes::main, kSeenOnRdna},
                 {"wmma op=*_iu4", 1, 16, 4, Pipes::all, kCalculator},
                 {"wmma", 1, 32, 4, Pipes::all, kCalculator}});
}

Parameters gfx12() {
  return derive(gfx11(), {},
                {{"wmma op=*_f16,*_bf16", 1, 16, 4, Pipes::all, kCalculator},
                 {"wmma", 1, 8, 4, Pipes::all, kCalculator},
                 {"op=v_s_*", 1, 1, 10, Pipes::main, kSeenOnRdna}});
}

}  // namespace

Parameters built_in_parameters(const isa::Target& target) {
  switch (target.family()) {
    case Family::gfx6:
    case Family::gfx7:
    case Family::gfx8:
    case Family::gfx900: return estimated(gfx900());
    case Family::gfx908: return estimated(gfx908());
    case Family::gfx90a: return estimated(gfx942());
    case Family::gfx942: return measured(gfx942());
    case Family::gfx950: return measured(gfx950());
    case Family::gfx10_1: return estimated(derive(gfx10(), {{wave_slots, 20, kMesa}}));
    case Family::gfx10_3: return estimated(gfx10());
    case Family::gfx11_0: return measured(gfx11());
    case Family::gfx11_5: return estimated(gfx11());
    case Family::gfx12: break;
  }
  return measured(gfx12());
}

}  // namespace wavesim::sim
