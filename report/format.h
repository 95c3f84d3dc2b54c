// How reports write numbers and text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "program/program.h"

namespace wavesim::report {

// `text` with each control character but the line feed replaced, so that it cannot steer a
// terminal. Its length stays the same.
std::string printable(std::string_view text);

// "12,345"
std::string grouped(int64_t number);

// "1,200 cycles"
std::string grouped(int64_t number, std::string_view noun);

// "37%"; with `sign`, "+37%".
std::string percent(double share, bool sign = false);

std::string align_right(std::string_view text, size_t width);
std::string align_left(std::string_view text, size_t width);

// "12", or the address where there are no lines.
std::string line_of(const Program& program, isa::Index at);

// Calls `visit` with each line of `text`, blank and indented ones as they are.
template <typename Visit>
void for_each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    visit(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

// `text` with `prefix` before each line, and a line feed after it.
std::string prefix_lines(std::string_view prefix, std::string_view text);

}  // namespace wavesim::report
