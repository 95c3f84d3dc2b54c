// What the name of a file suggests that it holds. Content decides how a file is read; the name only
// decides what it means to find no code there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavesim::assembly {

enum class FileKind : uint8_t {
  code,     // Such as *.s and *.hsaco.
  foreign,  // Text in another language, which may well quote assembly.
  unknown,
};

// `opening` is the start of the file, by which a script or a binary is known under any name.
FileKind kind_of(std::string_view name, std::string_view opening);

// For the source of a GPU program, such as *.hip: how to get assembly from it.
std::optional<std::string> how_to_compile(std::string_view name);

}  // namespace wavesim::assembly
