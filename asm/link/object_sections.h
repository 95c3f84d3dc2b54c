// Loads a code object, linked or relocatable.
#pragma once

#include <string_view>

#include "asm/link/linker.h"

namespace wavesim::assembly {

void link_object(std::string_view bytes, Linker& linker);

}  // namespace wavesim::assembly
