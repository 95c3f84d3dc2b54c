// Which routines --kernel asks for.
#pragma once

#include <string>
#include <string_view>

#include "isa/program.h"
#include "traces/input.h"

namespace wavesim::traces {

// Whether --kernel lets a routine of this name in.
bool is_selected(std::string_view name, const LoadOptions& options);

NothingSelected no_kernel_matches(const std::string& file, const LoadOptions& options);

// Marks the routines that --kernel asks for, and those that they call. Throws NothingSelected.
void select_routines(isa::Program& program, const LoadOptions& options);

}  // namespace wavesim::traces
