// Runs a program for its values, which nothing in the product does. It shares no knowledge of what
// an opcode means with the optimizer.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/program.h"
#include "tests/opt/arithmetic.h"

namespace wavesim::test {

// An LDS address has this bit set.
inline constexpr uint64_t kLds = uint64_t{1} << 63U;

struct WaveState {
  // A scalar register has its value in lane 0.
  std::vector<std::array<uint32_t, 64>> registers{isa::reg::kAgpr0};

  // The dwords that were written, by address. Any other holds a hash of its address.
  std::map<uint64_t, uint32_t> memory;

  // For each barrier that was passed, the dwords whose stores no wait had yet proved complete.
  std::vector<std::set<uint64_t>> unfinished_stores;

  bool ended = false;  // By s_endpgm.
};

// A load lands as late as the waits allow. Throws on an instruction that it does not know.
WaveState interpret(const Program& program, WaveState state, const Arithmetic& arithmetic);

// What a later program or another wave could tell apart; empty if nothing.
std::string difference(const WaveState& before, const WaveState& after);

}  // namespace wavesim::test
