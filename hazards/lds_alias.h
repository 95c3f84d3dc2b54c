// Whether an LDS access can touch what a load to LDS writes, as far as nearby constants show.
#pragma once

#include <cstdint>

#include "hazards/analysis.h"

namespace wavesim::hazards {

enum class Alias : uint8_t { no, unknown, yes };

Alias lds_alias(const Subject& subject, isa::Index load, isa::Index access);

}  // namespace wavesim::hazards
