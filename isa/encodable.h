// The limits of an encoding that go beyond the kind and width of each operand.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/instruction.h"
#include "isa/syntax.h"
#include "isa/target.h"

namespace wavesim::isa {

// The 32 bits that an integer or real argument stands for, if it is one and fits.
std::optional<uint32_t> bits_of(const Argument& argument);

// Whether a 32-bit operand can hold this value without a literal.
bool is_inline_constant(uint32_t bits, const Target& target);

// Whether each range of registers starts where the target requires.
bool is_aligned(const Syntax& syntax, const Target& target);

// Why the chip cannot run an instruction that decodes: the constant bus or literals. `syntax` is
// its text, whose constants must stand in operands of 32 bits or be small integers.
std::optional<std::string_view> encoding_fault(const Instruction& instruction, const Syntax& syntax,
                                               const Target& target);

}  // namespace wavesim::isa
