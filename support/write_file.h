#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace wavesim {

// Replaces the file whole or leaves it as it was, whatever signal interrupts the program. It keeps
// its mode, its owner and its other names, hard or symbolic. A device or a pipe is simply written
// to. Throws InputError, and does so for any file that an isa::ReadLog has seen read.
void write_file(const std::string& path, std::string_view content);

// The same, for a call that is meant to write over its input.
void write_in_place(const std::string& path, std::string_view content);

struct OutputOption {
  std::string_view name;
  std::optional<std::string> path;  // "-" is no file.
};

// Throws InputError if one of these options names a file that has been read, or two name the same
// file. Ask before writing any of them.
void check_outputs(std::initializer_list<OutputOption> options);

bool is_same_file(const std::string& one, const std::string& other);

// Returns 0, or the errno value of the write that failed.
int write_all(int descriptor, std::string_view content);

}  // namespace wavesim
