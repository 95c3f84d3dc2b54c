#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace wavesim::cli {

// Replaces the file whole or leaves it as it was, whatever signal interrupts the program. It keeps
// its mode, its owner and its other names, hard or symbolic. A device or a pipe is simply written
// to. Throws InputError, and does so for any file that the command has read.
void write_file(const std::string& path, std::string_view content);

// The same, for a command that is meant to write over its input.
void write_in_place(const std::string& path, std::string_view content);

// Throws InputError if one of these options names a file that the command has read, or two name the
// same file. A command asks before it writes any of them.
void check_outputs(const Arguments& arguments, const std::vector<std::string_view>& options);

bool is_same_file(const std::string& one, const std::string& other);

// Returns 0, or the errno value of the write that failed.
int write_all(int descriptor, std::string_view content);

}  // namespace wavesim::cli
