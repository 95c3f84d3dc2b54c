#include "api/rewrite/unified_diff.h"

#include <algorithm>
#include <span>
#include <vector>

#include "support/text.h"

namespace wavesim::api {
namespace {

using Lines = std::span<const std::string_view>;

constexpr size_t kContext = 3;

// With their line ends.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

struct Change {
  size_t old_first = 0;
  size_t old_end = 0;
  size_t new_first = 0;
  size_t new_end = 0;
};

// How many lines to pass over on each side for the texts to agree again. Edits are small and local,
// so the nearest agreement gives a good diff in linear time.
std::pair<size_t, size_t> resynchronise(Lines before, Lines after) {
  constexpr size_t kFarthest = 100;
  for (size_t distance = 1; distance <= kFarthest; ++distance) {
    for (size_t removed = 0; removed <= std::min(distance, before.size()); ++removed) {
      const size_t added = distance - removed;
      if (removed == before.size() && added == after.size()) return {removed, added};
      if (removed < before.size() && added < after.size() && before[removed] == after[added])
        return {removed, added};
    }
  }
  return {std::min<size_t>(before.size(), 1), std::min<size_t>(after.size(), 1)};
}

std::vector<Change> changes_between(Lines before, Lines after) {
  std::vector<Change> changes;
  for (size_t old_at = 0, new_at = 0; old_at < before.size() || new_at < after.size();) {
    if (old_at < before.size() && new_at < after.size() && before[old_at] == after[new_at]) {
      ++old_at;
      ++new_at;
      continue;
    }
    const auto [removed, added] = resynchronise(before.subspan(old_at), after.subspan(new_at));
    changes.push_back({old_at, old_at + removed, new_at, new_at + added});
    old_at += removed;
    new_at += added;
  }
  return changes;
}

void append_lines(std::string& diff, char sign, Lines lines, size_t first, size_t end) {
  for (const std::string_view line : lines.subspan(first, end - first)) {
    diff += cat(sign, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
}

void append_hunk(std::string& diff, Lines before, Lines after, std::span<const Change> changes) {
  const size_t above = std::min(kContext, changes.front().old_first);
  const size_t below = std::min(kContext, before.size() - changes.back().old_end);
  const auto range = [&](size_t first, size_t end) {
    const size_t count = above + end - first + below;
    return cat(first - above + (count == 0 ? 0 : 1), ',', count);
  };
  diff += cat("@@ -", range(changes.front().old_first, changes.back().old_end), " +",
              range(changes.front().new_first, changes.back().new_end), " @@\n");
  size_t shown = changes.front().old_first - above;
  for (const Change& change : changes) {
    append_lines(diff, ' ', before, shown, change.old_first);
    append_lines(diff, '-', before, change.old_first, change.old_end);
    append_lines(diff, '+', after, change.new_first, change.new_end);
    shown = change.old_end;
  }
  append_lines(diff, ' ', before, shown, shown + below);
}

}  // namespace

std::string unified_diff(std::string_view before, std::string_view after, std::string_view name) {
  const std::vector<std::string_view> old_lines = lines_of(before);
  const std::vector<std::string_view> new_lines = lines_of(after);
  const std::vector<Change> changes = changes_between(old_lines, new_lines);
  if (changes.empty()) return "";

  // A tab tells `patch` where a name with spaces ends.
  const std::string_view end = name.find(' ') == std::string_view::npos ? "\n" : "\t\n";
  std::string diff = cat("--- ", name, end, "+++ ", name, end);
  const auto are_apart = [](const Change& one, const Change& next) {
    return next.old_first - one.old_end > 2 * kContext;
  };
  for (auto first = changes.begin(); first != changes.end();) {
    auto last = std::adjacent_find(first, changes.end(), are_apart);
    if (last != changes.end()) ++last;
    append_hunk(diff, old_lines, new_lines, {first, last});
    first = last;
  }
  return diff;
}

}  // namespace wavesim::api
