// What any instruction does to registers and lanes, beyond the operands that it names.
// Each answer errs on the side that keeps a value alive.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/instruction.h"

namespace wavesim::analysis {

enum class ExecChange : uint8_t { none, narrows, any };

ExecChange exec_change(const isa::Instruction& instruction);

// Whether it may read VGPRs in lanes that EXEC has switched off.
bool reads_inactive_lanes(const isa::Instruction& instruction);

// Whether it hands the wave to code that is not in the program, which may read anything.
bool reads_everything(const isa::Instruction& instruction);

bool changes_float_mode(const isa::Instruction& instruction);

// The part of an operand in which no bit of the old value survives, in any active lane.
isa::RegisterRange overwritten_by(const isa::Instruction& instruction, const isa::Operand& operand);

// Makes the reads whose width the text leaves open as wide as they can be.
void widen_reads(isa::Instruction& instruction, const isa::Target& target);

// Why no instruction in the same routine, or run after it, can be taken at its word.
std::optional<std::string_view> makes_routine_opaque(const isa::Instruction& instruction);

}  // namespace wavesim::analysis
