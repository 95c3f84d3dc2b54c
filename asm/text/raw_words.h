#pragma once

#include <string>

#include "asm/tool.h"
#include "isa/target.h"

namespace wavesim::assembly {

// Takes what llvm-mc printed, and puts instructions in place of the data in its code sections, each
// on the spot where its first word stood. What does not decode stays as data.
std::string decode_raw_words(std::string text, const isa::Target& target, const Tools& tools);

}  // namespace wavesim::assembly
