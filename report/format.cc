#include "report/format.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace wavesim::report {

std::string printable(std::string_view text) {
  std::string out(text);
  for (char& letter : out) {
    if (static_cast<unsigned char>(letter) >= ' ' && letter != '\x7f') continue;
    if (letter != '\n') letter = letter == '\t' ? ' ' : '?';
  }
  return out;
}

std::string grouped(int64_t number) {
  std::string digits = std::to_string(std::abs(number));
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return cat(number < 0 ? "-" : "", digits);
}

std::string grouped(int64_t number, std::string_view noun) {
  return cat(grouped(number), ' ', noun, number == 1 ? "" : "s");
}

std::string percent(double share, bool sign) {
  const int64_t whole = std::llround(100 * share);
  return cat(sign && whole > 0 ? "+" : "", whole, '%');
}

std::string align_right(std::string_view text, size_t width) {
  return cat(std::string(width - std::min(width - 1, text.size()), ' '), text);
}

std::string align_left(std::string_view text, size_t width) {
  return cat(text, std::string(width - std::min(width - 1, text.size()), ' '));
}

std::string line_of(const Program& program, isa::Index at) {
  const Place& place = program.places[at];
  return place.line != 0 ? cat(place.line) : hexadecimal(place.address);
}

std::string prefix_lines(std::string_view prefix, std::string_view text) {
  std::string block;
  for_each_line(text, [&](std::string_view line) { block += cat(prefix, line, '\n'); });
  return block;
}

}  // namespace wavesim::report
