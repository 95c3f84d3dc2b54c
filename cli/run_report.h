// Simulates a workload with the views that the options ask for, and writes them.
#pragma once

#include "cli/command.h"
#include "cli/views/view.h"

namespace wavesim::cli {

// Throws InputError.
Status simulate_and_report(Subject& subject, const Arguments& arguments, const Console& console);

// A line on a terminal that each call replaces, and that goes away in the end.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console) : console_(console) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) show("");
  }

  void show(std::string_view text) {
    if (console_.progress) console_.err << '\r' << text << "\x1b[K" << std::flush;
    shown_ = true;
  }

 private:
  const Console& console_;
  bool shown_ = false;
};

}  // namespace wavesim::cli
