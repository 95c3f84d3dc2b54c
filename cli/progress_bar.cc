#include "cli/progress_bar.h"

#include <algorithm>

#include "support/text.h"

namespace wavesim::cli {

void ProgressBar::show(double done, std::string_view note) {
  if (!console_.progress || Clock::now() < due_) return;
  constexpr int kWidth = 25;
  const int percent = std::clamp(static_cast<int>(done * 100), 0, 100);
  std::string bar(percent * kWidth / 100, '#');
  bar.resize(kWidth, '.');
  console_.err << cat("\r[", bar, "] ", percent, "% ", note, "\x1b[K") << std::flush;
  due_ = Clock::now() + std::chrono::milliseconds(100);
  visible_ = true;
}

void ProgressBar::erase() {
  if (!visible_) return;
  console_.err << "\r\x1b[K" << std::flush;
  due_ = Clock::now();
  visible_ = false;
}

}  // namespace wavesim::cli
