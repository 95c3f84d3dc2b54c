// The options that say how to read a file, which every command takes.
#pragma once

#include <vector>

#include "cli/command.h"
#include "traces/input.h"

namespace wavesim::cli {

// --target (also --mcpu), --wave-size, --entry, -I, --defsym, --kernel and --llvm-bin.
std::vector<Option> input_options();

// Throws InputError.
traces::LoadOptions load_options(const Arguments& arguments);

// The program in the command's only operand.
traces::Input load_operand(const Arguments& arguments);

}  // namespace wavesim::cli
