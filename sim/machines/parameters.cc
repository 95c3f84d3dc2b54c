#include "sim/machines/parameters.h"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "sim/machines/layers.h"
#include "support/error.h"

namespace wavesim::sim {
namespace {

using Json = nlohmann::ordered_json;

struct Description {
  std::string_view name;
  int least;
  std::string_view meaning;
};

constexpr std::array<Description, kParameterCount> kDescriptions = {{
#define PARAMETER(name, least, meaning) {#name, least, meaning},
#include "sim/machines/parameters.inc"
#undef PARAMETER
}};

constexpr std::array<std::string_view, 7> kPipeNames = {"main", "second", "either", "spare",
                                                        "wide", "both",   "all"};

constexpr std::string_view kOwnSource = "machine description";
constexpr int kMaxCount = 64;
constexpr int kMaxCost = 1000;
constexpr int kMaxValue = 1'000'000;

int read_integer(const Json& value, std::string_view key, int least, int most) {
  if (!value.is_number_integer() || value < least || value > most) {
    throw InputError(cat("timing: `", key, "` must be an integer from ", least, " to ", most));
  }
  return value.get<int>();
}

std::string read_text(const Json& value, std::string_view key) {
  if (!value.is_string()) throw InputError(cat("timing: `", key, "` must be a string"));
  return value.get<std::string>();
}

void require_object(const Json& value, std::string_view what) {
  if (!value.is_object()) throw InputError(cat("timing: ", what, " must be an object"));
}

// Takes a bare number, or an object with `value`, `meaning` and `source`.
void read_parameter(const std::string& name, const Json& entry, Parameters& parameters) {
  const std::optional<Parameter> parameter = find_parameter(name);
  if (!parameter) throw InputError(cat("timing: no figure is called `", name, "`"));
  if (entry.is_object()) {
    for (const auto& [key, field] : entry.items()) {
      if (key == "value" || key == "meaning" || key == "source") continue;
      throw InputError(cat("timing: `", name, "` has no field `", key, "`"));
    }
  }
  const bool is_count = parameter == Parameter::simds || parameter == Parameter::wave_slots ||
                        parameter == Parameter::vmem_wide_factor ||
                        parameter == Parameter::valu_surge_length;
  const Json value = entry.is_object() ? entry.value("value", Json()) : entry;
  parameters.set(*parameter,
                 read_integer(value, name, kDescriptions[static_cast<size_t>(*parameter)].least,
                              is_count ? kMaxCount : kMaxValue),
                 entry.contains("source") ? read_text(entry["source"], name + ".source")
                                          : std::string(kOwnSource));
  if (parameter == Parameter::issue_period &&
      !std::has_single_bit(static_cast<unsigned>(parameters[*parameter]))) {
    throw InputError("timing: `issue_period` must be a power of two");
  }
}

isa::Selector read_selector(const Json& value) {
  const std::string text = read_text(value, "instructions");
  for (const std::string_view term : {"imm=", "has=", "hwreg=", "<="}) {
    if (text.find(term) != std::string::npos) {
      throw InputError(cat("timing: a cost goes by class, `op=` and `passes=`, not `", term, "`"));
    }
  }
  return isa::Selector(text);
}

Pipes read_pipes(const Json& value) {
  const auto* found = std::ranges::find(kPipeNames, read_text(value, "pipes"));
  if (found == kPipeNames.end()) {
    throw InputError("timing: `pipes` must be main, second, either, spare, wide, both or all");
  }
  return static_cast<Pipes>(found - kPipeNames.begin());
}

Cost read_cost(const Json& row) {
  Cost cost{.source = std::string(kOwnSource)};
  require_object(row, "a cost");
  for (const auto& [key, value] : row.items()) {
    if (key == "instructions") {
      cost.instructions = read_selector(value);
    } else if (key == "issue") {
      cost.issue = read_integer(value, key, 0, kMaxCost);
    } else if (key == "busy") {
      cost.busy = read_integer(value, key, 0, kMaxCost);
    } else if (key == "latency") {
      cost.latency = read_integer(value, key, 0, kMaxCost);
    } else if (key == "pipes") {
      cost.pipes = read_pipes(value);
    } else if (key == "source") {
      cost.source = read_text(value, key);
    } else {
      throw InputError(cat("timing: a cost has no field `", key, "`"));
    }
  }
  if (cost.instructions.empty()) throw InputError("timing: a cost needs `instructions`");
  return cost;
}

}  // namespace

std::string_view name_of(Parameter parameter) {
  return kDescriptions[static_cast<size_t>(parameter)].name;
}

std::optional<Parameter> find_parameter(std::string_view name) {
  const auto* found = std::ranges::find(kDescriptions, name, &Description::name);
  if (found == kDescriptions.end()) return std::nullopt;
  return static_cast<Parameter>(found - kDescriptions.begin());
}

Parameters built_in_parameters(const isa::Target& target) {
  Parameters parameters;
  read_parameters(stack_timing(target), parameters);
  return parameters;
}

Json write_parameters(const Parameters& parameters) {
  Json section;
  section["calibrated"] = parameters.calibrated;
  for (size_t i = 0; i < kParameterCount; ++i) {
    Json& entry = section["figures"][std::string(kDescriptions[i].name)];
    entry["value"] = parameters.values[i].value;
    entry["meaning"] = kDescriptions[i].meaning;
    entry["source"] = parameters.values[i].source;
  }
  Json& rows = section["costs"] = Json::array();
  for (const Cost& cost : parameters.costs) {
    Json& row = rows.emplace_back();
    row["instructions"] = cost.instructions.text();
    row["issue"] = cost.issue;
    row["busy"] = cost.busy;
    row["latency"] = cost.latency;
    row["pipes"] = kPipeNames[static_cast<size_t>(cost.pipes)];
    row["source"] = cost.source;
  }
  return section;
}

void read_parameters(const Json& section, Parameters& parameters) {
  require_object(section, "the section");
  for (const auto& [key, value] : section.items()) {
    if (key == "figures") {
      require_object(value, "`figures`");
      for (const auto& [name, entry] : value.items()) {
        read_parameter(name, entry, parameters);
      }
    } else if (key == "costs") {
      if (!value.is_array()) throw InputError("timing: `costs` must be a list");
      parameters.costs.clear();
      for (const Json& row : value) parameters.costs.push_back(read_cost(row));
    } else if (key == "calibrated") {
      if (!value.is_boolean()) throw InputError("timing: `calibrated` must be true or false");
      parameters.calibrated = value.get<bool>();
    } else {
      throw InputError(cat("timing: unknown field `", key, "`"));
    }
  }
}

}  // namespace wavesim::sim
