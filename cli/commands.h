#pragma once

#include <string_view>
#include <vector>

#include "cli/command.h"

namespace wavesim::cli {

// In the order in which help lists them. Each has --help among its options.
std::vector<Command> all_commands();

// What an option with choices accepts; empty for any other option.
std::vector<std::string_view> choices_of(const Option& option);

}  // namespace wavesim::cli
