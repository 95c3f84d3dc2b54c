#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace wavesim::cli {

// Reads the words that follow the command's name. Throws InputError.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace wavesim::cli
