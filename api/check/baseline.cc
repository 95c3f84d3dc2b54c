#include "api/check/baseline.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "api/check/paths.h"
#include "api/json.h"
#include "support/error.h"
#include "support/read_file.h"
#include "support/write_file.h"

namespace wavesim::api {
namespace {

constexpr int kFormatVersion = 1;
constexpr const char* kVersionField = "wavesim_baseline";
constexpr std::array kKeyFields = {"file",     "target",   "kernel",  "rule",
                                   "severity", "producer", "consumer"};

// The same for any letter case and spacing.
std::string normalized(std::string_view instruction) {
  std::string text = lowercase(instruction);
  std::ranges::replace_if(text, [](char letter) { return letter == '\t' || letter == ','; }, ' ');
  std::string out;
  for (const std::string_view word : split(text, ' ')) out += cat(out.empty() ? "" : " ", word);
  return out;
}

}  // namespace

Baseline Baseline::read(const std::string& path) {
  const std::optional<std::string> text = read_file(path);
  if (!text) throw InputError(path, 0, "cannot read this baseline; --write-baseline makes one");
  Json json = Json::parse(*text, nullptr, false);
  if (!json.contains(kVersionField)) {
    throw InputError(path, 0, "this is not a whole baseline; --write-baseline makes one");
  }
  if (json[kVersionField] != kFormatVersion) {
    throw InputError(path, 0, cat("this wavesim reads only baselines of version ", kFormatVersion));
  }
  if (!json["findings"].is_array()) throw InputError(path, 0, "\"findings\" must be a list");

  Baseline baseline(path, false);
  size_t number = 0;
  for (const Json& entry : json["findings"]) {
    ++number;
    const auto field = [&](const char* name, Json::value_t type, const char* noun) -> const Json& {
      if (entry.contains(name) && entry[name].type() == type) return entry[name];
      throw InputError(path, 0, cat("finding ", number, ": \"", name, "\" must be ", noun));
    };
    Key key;
    for (size_t i = 0; i < key.size(); ++i) {
      key[i] = field(kKeyFields[i], Json::value_t::string, "a string").get<std::string>();
    }
    baseline.counts_[key] +=
        field("count", Json::value_t::number_unsigned, "a whole number").get<uint32_t>();
  }
  return baseline;
}

Baseline Baseline::to_write(const std::string& path) {
  const std::string text = read_file(path).value_or("");
  if (!text.empty() && text.find(kVersionField) == std::string::npos) {
    throw InputError(path, 0, "this file is not a baseline, so --write-baseline leaves it alone");
  }
  return {path, true};
}

void Baseline::absorb(ProgramResult& result) {
  if (result.diagnostics.empty()) return;
  const std::string file = path_beside(path_, result.path);
  result.known += std::erase_if(result.diagnostics, [&](const Diagnostic& diagnostic) {
    Key key = {file,
               diagnostic.target,
               diagnostic.consumer.kernel,
               diagnostic.finding.rule,
               std::string(name_of(diagnostic.finding.severity)),
               diagnostic.producer ? normalized(diagnostic.producer->text) : "",
               normalized(diagnostic.consumer.text)};
    for (std::string& part : key) part = valid_utf8(part);
    int64_t& count = counts_[key];
    count += learns_ ? 1 : -1;
    return count >= 0;
  });
}

void Baseline::write() const {
  Json json;
  json[kVersionField] = kFormatVersion;
  json["findings"] = Json::array();
  for (const auto& [key, count] : counts_) {
    Json& entry = json["findings"].emplace_back();
    for (size_t i = 0; i < key.size(); ++i) entry[kKeyFields[i]] = key[i];
    entry["count"] = count;
  }
  std::ostringstream text;
  print_json(text, json);
  write_in_place(path_, text.view());
}

}  // namespace wavesim::api
