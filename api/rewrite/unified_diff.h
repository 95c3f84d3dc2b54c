#pragma once

#include <string>
#include <string_view>

namespace wavesim::api {

// A patch for the file `name`, as `patch -p0` reads it; empty if the texts are the same.
std::string unified_diff(std::string_view before, std::string_view after, std::string_view name);

}  // namespace wavesim::api
