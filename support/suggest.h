#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wavesim {

// "; did you mean 'check'?" if a candidate is close to what was typed, and else nothing.
std::string suggestion(std::string_view typed, std::span<const std::string> candidates);

}  // namespace wavesim
