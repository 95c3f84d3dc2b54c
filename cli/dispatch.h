#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace wavesim::cli {

// Runs the command line, less the program's name. Failures are reported on the console.
Status dispatch(const std::vector<std::string>& words, const Console& console);

}  // namespace wavesim::cli
