// Pages, and what keeps users' text from being taken for markup.
#pragma once

#include <string>
#include <string_view>

namespace wavesim::report {

// For an element's content or a quoted attribute.
std::string escape_html(std::string_view text);

// The same JSON, fit to stand inside a <script> element.
std::string escape_script_json(std::string_view json);

// The files of report/pages, each with its style and script inlined by the build.
extern const std::string_view kRunPage;
extern const std::string_view kVerifyPage;

// One of those with `json` as its data.
std::string fill_page(std::string_view page, std::string_view json);

}  // namespace wavesim::report
