#pragma once

#include <optional>
#include <string>

namespace wavesim {

// For small files such as baselines and machine descriptions. None if it cannot be read.
// Throws InputError if it is absurdly large.
std::optional<std::string> read_file(const std::string& path);

}  // namespace wavesim
