#pragma once

#include <functional>
#include <string_view>

#include "isa/instruction.h"

namespace wavesim::hazards {

// Whether the user accepts that an instruction breaks a rule, and will leave it as it is.
using Acceptance = std::function<bool(isa::Index consumer, std::string_view rule)>;

}  // namespace wavesim::hazards
