// What each ALU opcode computes in one lane, after the pseudocode in AMD's manuals.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "opt/float_mode.h"

namespace wavesim::test {

struct Arithmetic {
  opt::FloatMode mode = opt::kHipMode;

  // Makes fma round twice and every NaN the same, so that contraction changes nothing.
  bool unfused = false;
};

struct Function {
  // A carry or a scalar condition is bit 32 of a 32-bit result.
  std::function<uint64_t(uint64_t, uint64_t, uint64_t)> compute;
  bool sets_scc_if_nonzero = false;
};

// `name` is a mnemonic as gfx9 spells it, without suffix. Throws if it is unknown.
Function function_of(const std::string& name, const Arithmetic& arithmetic);

// `scale` is 1 where the instruction has none.
uint32_t with_output_modifiers(uint32_t value, float scale, bool clamp, const opt::FloatMode& mode);

}  // namespace wavesim::test
