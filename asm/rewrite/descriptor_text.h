// Kernel descriptors as assembly.
#pragma once

#include <map>
#include <string>

#include "asm/input.h"
#include "asm/object/code_object.h"

namespace wavesim::assembly {

// By the name of the descriptor's symbol. Each text assembles, after `heading`, to the descriptor's
// own bytes: it is an .amdhsa_kernel block where one does, and else the words themselves.
std::map<std::string, std::string> descriptor_texts(const CodeObject& object, const Input& input,
                                                    const std::string& heading);

}  // namespace wavesim::assembly
