// An instruction back to text, which assembles to the bytes that its source did.
#pragma once

#include <string>
#include <string_view>

#include "isa/instruction.h"

namespace wavesim::isa {

// A branch names `label`, or without one, the distance in its `immediate`.
std::string print(const Instruction& instruction, std::string_view label = {});

}  // namespace wavesim::isa
