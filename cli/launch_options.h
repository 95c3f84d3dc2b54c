// --grid, --block, --lds and --arg.
#pragma once

#include <vector>

#include "api/launch.h"
#include "cli/command.h"

namespace wavesim::cli {

std::vector<Option> launch_options();

// Reads the files that --arg names.
api::LaunchOptions launch_of(const Arguments& arguments);

}  // namespace wavesim::cli
