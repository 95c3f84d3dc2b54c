#pragma once

#include <string>

#include "hazards/table.h"

namespace wavesim::hazards {

// A row on one line: "valu (writes scalar) -> vmem (reads): 5 wait states".
std::string describe_row(const Rule& rule);

}  // namespace wavesim::hazards
