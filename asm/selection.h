// Which routines --kernel asks for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"
#include "program/program.h"

namespace wavesim::assembly {

// Whether --kernel lets a routine of this name in.
bool is_selected(std::string_view name, const LoadOptions& options);

// Removes the patterns that match this name.
void strike_matches(std::vector<std::string>& patterns, std::string_view name);

// A file for the right target, in which no kernel has one of the names.
class NoKernelSelected : public NothingSelected {
 public:
  using NothingSelected::NothingSelected;
};

NoKernelSelected no_kernel_matches(const std::string& file,
                                   const std::vector<std::string>& patterns);

// Marks the routines that --kernel asks for, and those that they call. Throws NothingSelected.
void select_routines(Program& program, const LoadOptions& options);

}  // namespace wavesim::assembly
