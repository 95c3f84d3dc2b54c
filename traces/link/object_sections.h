// Loads a code object, linked or relocatable.
#pragma once

#include <string_view>

#include "traces/link/linker.h"

namespace wavesim::traces {

void link_object(std::string_view bytes, Linker& linker);

}  // namespace wavesim::traces
