// Reads source that has macros, conditions, includes or raw words, through the user's llvm-mc.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "traces/input.h"

namespace wavesim::traces {

// Throws InputError.
Input read_through_assembler(std::shared_ptr<const std::string> text, const std::string& name,
                             const LoadOptions& options);

// The text of such an input as the assembler expands it, with raw words decoded. None if it can
// only be assembled to an object file.
std::optional<std::string> expanded_text(const Input& input);

}  // namespace wavesim::traces
