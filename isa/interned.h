// Strings that instructions name by number, so that an instruction stays a small plain value.
#pragma once

#include <cstdint>
#include <string_view>

namespace wavesim::isa {

// Equal strings get one number, and stay until the process ends. Any thread may call these.
uint32_t intern(std::string_view text);
std::string_view interned(uint32_t number);

}  // namespace wavesim::isa
