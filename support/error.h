#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/text.h"

namespace wavesim {

// Input that cannot be used. The message is complete and fit to show to the user.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}

  // Line 0 stands for the file as a whole.
  InputError(std::string_view file, uint32_t line, std::string_view message)
      : std::runtime_error(line != 0 ? cat(file, ':', line, ": error: ", message)
                                     : cat(file, ": error: ", message)),
        located_(true) {}

  // Whether the message starts with a file name.
  bool located() const { return located_; }

 private:
  bool located_ = false;
};

}  // namespace wavesim
