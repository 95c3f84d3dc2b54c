#include "sim/machines/layers.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

namespace wavesim::sim {
namespace {

using Json = nlohmann::ordered_json;

auto find_row(Json& rows, const Json& name) {
  return std::find_if(rows.begin(), rows.end(),
                      [&](const Json& row) { return row.at("name") == name; });
}

// A row changes the fields that it states of the row with its name, if there is one.
void stack_row(Json& rows, const Json& row) {
  const auto earlier = find_row(rows, row.at("name"));
  earlier == rows.end() ? rows.push_back(row) : earlier->update(row);
}

// A row takes the fields that it does not state from the row that it is `like`. Null is no value.
void inherit_fields(Json& rows) {
  for (Json& row : rows) {
    Json whole = row.contains("like") ? *find_row(rows, row["like"]) : Json::object();
    whole.merge_patch(row);
    whole.erase("like");
    row = std::move(whole);
  }
}

}  // namespace

Json stack_layers(const isa::Target& target) {
  static const Json layers_by_file =
      Json::parse(kBuiltInLayers, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);

  Json machine;
  for (const char* section : kSections) {
    machine[section] = Json::array();
  }
  for (const Json& layers : layers_by_file) {
    for (const Json& layer : layers) {
      if (!target.is_in(isa::parse_chip_set(layer.at("targets").get<std::string>()))) continue;
      for (const auto& [section, rows] : layer.items()) {
        if (section == "targets") continue;
        for (const Json& row : rows) stack_row(machine.at(section), row);
      }
    }
  }
  for (Json& rows : machine) inherit_fields(rows);
  return machine;
}

}  // namespace wavesim::sim
