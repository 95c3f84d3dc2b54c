// Keeps users' text from being taken for markup.
#pragma once

#include <string>
#include <string_view>

namespace wavesim::cli {

// For an element's content or a quoted attribute.
std::string escape_html(std::string_view text);

// The same JSON, fit to stand inside a <script> element.
std::string escape_script_json(std::string_view json);

}  // namespace wavesim::cli
