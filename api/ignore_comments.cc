#include "api/ignore_comments.h"

#include <strings.h>

#include <algorithm>

#include "asm/text/lines.h"
#include "support/read_file.h"
#include "support/text.h"

namespace wavesim::api {
namespace {

constexpr std::string_view kMarker = "wavesim:";

// In any letter case. Most files have none, and leaping from colon to colon shows that quickly.
bool has_marker(std::string_view text) {
  const size_t reach = kMarker.size() - 1;
  for (size_t at = text.find(':', reach); at != std::string_view::npos;
       at = text.find(':', at + 1)) {
    if ((text[at - 1] | ' ') != kMarker[reach - 1]) continue;
    if (strncasecmp(&text[at - reach], kMarker.data(), kMarker.size()) == 0) return true;
  }
  return false;
}

// Takes `word`, and any space before it, off the front of `text`.
bool take(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::multimap<uint32_t, std::string> ignored_rules(std::string_view source) {
  if (!has_marker(source)) return {};
  const std::string lowered = lowercase(source);
  std::multimap<uint32_t, std::string> rules;
  assembly::LineReader reader(lowered);
  for (assembly::Line line; reader.next_raw(line);) {
    std::string_view rest = line.whole;
    for (size_t at = 0; (at = rest.find(kMarker)) != std::string_view::npos;) {
      rest.remove_prefix(at + kMarker.size());
      if (!take(rest, "ignore") || !take(rest, "(")) continue;
      const std::string_view list = rest.substr(0, rest.find(')'));
      for (const std::string_view rule : split(list, ',')) rules.emplace(line.number, rule);
      rest.remove_prefix(list.size());
    }
  }
  return rules;
}

}  // namespace

bool IgnoreComments::silences(isa::Index at, std::string_view rule) {
  const wavesim::Program& program = input_.program;
  const Place& place = program.places[at];
  if (!input_.text || place.line == 0) return false;
  const std::string id = lowercase(rule);
  if (ignores(program.file_of(at), place.line, id)) return true;
  for (uint32_t next = place.expansion; next != isa::kNoIndex;) {
    const Expansion& call = program.expansions[next];
    if (ignores(program.files[call.file], call.line, id)) return true;
    next = call.parent;
  }
  return false;
}

bool IgnoreComments::ignores(const std::string& file, uint32_t line, const std::string& rule) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new) {
    entry->second = file == input_.name() ? ignored_rules(*input_.text)
                                          : ignored_rules(read_file(file).value_or(""));
  }
  const auto [first, last] = entry->second.equal_range(line);
  return std::any_of(first, last, [&](const auto& ignored) { return ignored.second == rule; });
}

}  // namespace wavesim::api
