#pragma once

#include "sim/machines/machine.h"

namespace wavesim::sim {

// Checks what the JSON form cannot: selectors, names and sizes. Throws InputError, naming the row.
void validate(const Machine& machine);

}  // namespace wavesim::sim
