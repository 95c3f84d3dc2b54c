#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "isa/instruction.h"

namespace wavesim::analysis {

// What straight-line `code` leaves in a register, if its last write there is a move of a constant.
std::optional<int32_t> moved_constant(std::span<const isa::Instruction> code,
                                      isa::RegisterRange range);

}  // namespace wavesim::analysis
