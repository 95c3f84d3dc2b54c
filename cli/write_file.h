#pragma once

#include <string>
#include <string_view>

namespace wavesim::cli {

// Replaces the file whole or leaves it as it was, whatever interrupts the program. It keeps its
// permissions, and a symbolic link keeps pointing at it. A device or a pipe is simply written to.
// Throws InputError.
void write_file(const std::string& path, std::string_view content);

// Returns 0, or the errno value of the write that failed.
int write_all(int descriptor, std::string_view content);

}  // namespace wavesim::cli
