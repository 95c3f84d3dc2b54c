// A child process that is given all its input at once, and is stopped if it outgrows its caps.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wavesim {

struct Caps {
  uint64_t seconds = 0;
  uint64_t memory = 0;
  uint64_t output = 0;
};

struct Exit {
  enum class Kind : uint8_t { exited, crashed, out_of_time, too_much_output };

  Kind kind = Kind::exited;
  int code = 0;  // The exit status or the signal.
  std::string output;
  std::string errors;  // Only their beginning.
};

// `command` starts with a path. Throws std::system_error if the process cannot be started.
Exit run_process(std::vector<std::string> command, std::string_view input, const Caps& caps);

}  // namespace wavesim
