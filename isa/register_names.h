// How assemblers spell registers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/registers.h"

namespace wavesim::isa {

// Registers that go by a prefix and a number.
struct RegisterBank {
  std::string_view prefix;
  uint16_t first;
  uint16_t size;  // The most on any target.
};

// "v", "s", "a", "acc" or "ttmp".
const RegisterBank* find_bank(std::string_view prefix);

// "vcc", "exec_lo", "m0".
std::optional<RegisterRange> find_named_register(std::string_view name);

}  // namespace wavesim::isa
