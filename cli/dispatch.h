#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace wavesim::cli {

inline constexpr std::string_view kVersion = "0.1.0";

// Runs the command line, less the program's name. Failures are reported on the console.
Status dispatch(const std::vector<std::string>& words, const Console& console);

// The line that tells the user of the exception being handled. `file`, if any, was being read.
std::string current_failure(std::string_view file = {});

}  // namespace wavesim::cli
