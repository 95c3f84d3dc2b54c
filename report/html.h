#pragma once

#include <string>
#include <string_view>

namespace wavesim::report {

// The files of report/pages, each with its style and script inlined by the build.
extern const std::string_view kRunPage;
extern const std::string_view kVerifyPage;

// One of those with `json` as its data, in which users' text cannot be taken for markup.
std::string fill_page(std::string_view page, std::string_view json);

}  // namespace wavesim::report
