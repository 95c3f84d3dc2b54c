// JSON as wavesim writes it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <ostream>
#include <string>
#include <string_view>

namespace wavesim::api {

using Json = nlohmann::ordered_json;

// On one line, or indented. Unlike Json::dump, these replace invalid UTF-8 and do not throw.
std::string compact_text(const Json& json);
void print_json(std::ostream& out, const Json& json);

// `text` as it reads back from such JSON.
std::string valid_utf8(std::string_view text);

}  // namespace wavesim::api
