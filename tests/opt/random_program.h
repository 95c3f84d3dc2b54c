// Seeded programs that are dense in what the optimizer looks for, and in what must stop it.
#pragma once

#include <cstdint>
#include <string>

#include "isa/target.h"
#include "tests/opt/interpreter.h"

namespace wavesim::test {

// It has no padding, and only some of the waits that it needs.
std::string random_program(uint32_t seed, const isa::Target& target);

// A partial EXEC mask, awkward floats, and address registers that alias and are about to wrap.
WaveState random_state(uint32_t seed);

}  // namespace wavesim::test
