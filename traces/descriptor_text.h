// Kernel descriptors as assembly.
#pragma once

#include <map>
#include <string>

#include "traces/code_object.h"
#include "traces/input.h"

namespace wavesim::traces {

// By the name of the descriptor's symbol. Each text assembles, after `heading`, to the descriptor's
// own bytes: it is an .amdhsa_kernel block where one does, and else the words themselves.
std::map<std::string, std::string> descriptor_texts(const CodeObject& object, const Input& input,
                                                    const std::string& heading);

}  // namespace wavesim::traces
