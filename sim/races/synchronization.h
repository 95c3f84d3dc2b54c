// Recognizes the LDS instructions through which waves synchronize without a barrier. This goes by
// the code, since a wave that happens to run late finds its flag set and never spins.
#pragma once

#include <cstdint>

#include "program/program.h"

namespace wavesim::races {

enum class Synchronization : uint8_t {
  none,
  spin,    // A load of a flag, repeated until it changes.
  retry,   // An atomic that is repeated until it succeeds, or the load that starts such a loop.
  ticket,  // An atomic whose result steers the wave.
};

Synchronization synchronization_at(const Program& program, isa::Index at);

}  // namespace wavesim::races
