#include "api/json.h"

#include <nlohmann/json.hpp>

namespace wavesim::api {
namespace {

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string compact_text(const Json& json) { return text_of(json, -1); }

void print_json(std::ostream& out, const Json& json) { out << text_of(json, 2) << '\n'; }

std::string valid_utf8(std::string_view text) {
  return Json::parse(compact_text(text)).get<std::string>();
}

}  // namespace wavesim::api
