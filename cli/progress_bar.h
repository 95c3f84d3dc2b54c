#pragma once

#include <chrono>
#include <string_view>

#include "cli/command.h"

namespace wavesim::cli {

// One line on the terminal, drawn only once the work has proved slow and erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(const Console& console) : console_(console) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  // `done` runs from 0 to 1.
  void show(double done, std::string_view note);

  // Makes way for other output.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  const Console& console_;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(300);
  bool visible_ = false;
};

}  // namespace wavesim::cli
