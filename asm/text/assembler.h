// Reads source that has macros, conditions, includes or raw words, through the user's llvm-mc.
#pragma once

#include <memory>
#include <string>

#include "asm/input.h"

namespace wavesim::assembly {

// Throws InputError.
Input read_through_assembler(std::shared_ptr<const std::string> text, const std::string& name,
                             const LoadOptions& options);

// The text of such an input as the assembler expands it, with raw words decoded. Throws InputError.
std::string expanded_text(const Input& input);

// The object file of such an input. Throws InputError.
std::string assembled_object(const Input& input);

}  // namespace wavesim::assembly
