#pragma once

#include <vector>

#include "traces/trace.h"

namespace wavesim::traces {

// Sorts the waves by compute unit and start, and gives each a workgroup if it has none. The waves
// of a workgroup are launched back to back; `size`, if not 0, says how many they are.
void order_and_group(std::vector<TracedWave>& waves, int size);

}  // namespace wavesim::traces
