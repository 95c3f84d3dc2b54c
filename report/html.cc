#include "report/html.h"

#include "api/json.h"
#include "isa/text.h"

namespace wavesim::report {

std::string escape_html(std::string_view text) {
  std::string out;
  for (const char letter : api::valid_utf8(text)) {
    switch (letter) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += letter;
    }
  }
  return out;
}

// In JSON a `<` can only stand in a string, and without one no tag or comment can start.
std::string escape_script_json(std::string_view json) {
  std::string out;
  out.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      out += "\\u003c";
    } else {
      out += letter;
    }
  }
  return out;
}

std::string fill_page(std::string_view page, std::string_view json) {
  constexpr std::string_view kMark = "@DATA@";
  const size_t mark = page.find(kMark);
  return isa::cat(page.substr(0, mark), escape_script_json(json), page.substr(mark + kMark.size()));
}

}  // namespace wavesim::report
