// Matches the values of a launch with the arguments that a kernel takes.
#pragma once

#include <span>
#include <vector>

#include "exec/argument.h"
#include "program/kernel.h"

namespace wavesim::exec {

// The arguments in the metadata. With none, the values are packed, each aligned to its size.
// Throws InputError, with a list of what the kernel takes, if the values do not fit.
std::vector<KernelArgument> lay_out_arguments(const wavesim::Kernel& kernel,
                                              std::span<const Argument> values);

}  // namespace wavesim::exec
