#include "report/html.h"

namespace wavesim::report {

// In JSON a `<` can only stand in a string, and without one no tag or comment can start.
std::string fill_page(std::string_view page, std::string_view json) {
  constexpr std::string_view kMark = "@DATA@";
  const size_t mark = page.find(kMark);
  std::string out(page.substr(0, mark));
  for (const char& letter : json) out += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return out.append(page.substr(mark + kMark.size()));
}

}  // namespace wavesim::report
