// Some hazards take three instructions or more. A setting puts the others around a pair.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "program/program.h"
#include "verify/prototypes.h"

namespace wavesim::verify {

// The pairs that a setting is put around.
enum class Coverage : uint8_t {
  basic,    // Both are basic, or one is sound in this setting only.
  sharing,  // The producer is basic, and the two share a register that the setting writes.
  all,
};

// Instructions are in the notation of prototypes.inc, and their first placeholder of each file is
// the register that the pair shares.
struct Setting {
  std::string_view name;
  std::string_view targets = "all";
  std::string_view lead;
  std::string_view between;
  Entry entry = Entry::kernel;
  Coverage coverage = Coverage::basic;
};

inline constexpr auto kSettings = std::to_array<Setting>({
    {.coverage = Coverage::all},
    {.name = "after a mask read", .lead = "v_cndmask_b32_e64 v4, v5, v6, {mask}"},
    {.name = "after a VCC read", .lead = "v_cndmask_b32_e32 v4, v5, v6, {vcc}"},
    {.name = "after a change of EXEC", .lead = "v_mov_b32 v0, 0; s_mov_{b} {exec}, -1"},
    {.name = "between two VALU results",
     .targets = "gfx11",
     .lead = "v_mov_b32 v0, 0",
     .between = "v_mov_b32 v1, 0"},
    {.name = "after a mask read and a rewrite",
     .targets = "gfx11..",
     .lead = "v_cndmask_b32_e64 v4, v5, v6, {mask}; s_mov_{b} {mask}, 0; s_waitcnt_depctr 0"},
    {.name = "after a VCC read and a rewrite",
     .targets = "gfx11..",
     .lead = "v_cndmask_b32_e32 v4, v5, v6, {vcc}; s_mov_{b} {vcc}, 0; s_waitcnt_depctr 0"},
    {.name = "at raised priority", .targets = "gfx11..", .lead = "s_setprio 2"},
    {.name = "across a branch", .between = "s_cbranch_scc1 0"},
    {.name = "across s_getpc", .between = "s_getpc_b64 s[4:5]"},
    {.name = "across a scalar rewrite",
     .between = "s_mov_b64 {s2}, 0",
     .coverage = Coverage::sharing},
    {.name = "across a rewrite of VCC", .between = "s_mov_{b} {vcc}, 0"},
    {.name = "across an AGPR move",
     .targets = "gfx908..gfx950",
     .between = "v_accvgpr_read_b32 v4, a4"},
    {.name = "across an f64 MFMA",
     .targets = "gfx90a..gfx950",
     .between = "v_mfma_f64_4x4x4f64 v[4:5], v[6:7], v[6:7], v[4:5]"},
    {.name = "in a function", .entry = Entry::function},
    {.name = "in expert mode",
     .targets = "gfx12",
     .lead = kExpertModeOn,
     .coverage = Coverage::all},
});

}  // namespace wavesim::verify
