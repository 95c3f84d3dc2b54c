// The members of `ar` archives: GNU, BSD, Windows and thin. libarchive reads only the first two.
// Errors are InputError, and name no file.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace wavesim::assembly {

struct LibraryMember {
  std::string_view name;
  std::optional<std::string_view> bytes;  // None in a thin archive, where the name is a path.
};

bool is_static_library(std::string_view bytes);

// Without the tables of names and symbols.
std::vector<LibraryMember> read_static_library(std::string_view bytes);

}  // namespace wavesim::assembly
