#include "asm/text/annotations.h"

#include <limits>
#include <utility>
#include <vector>

#include "asm/text/directives.h"
#include "asm/text/stated_target.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

uint64_t take_number(std::string_view& arguments) {
  return parse_number(take_word(arguments), 10).value_or(0);
}

std::vector<std::string_view> strings_in(std::string_view arguments) {
  std::vector<std::string_view> strings;
  for (size_t open = arguments.find('"'); open != std::string_view::npos;) {
    const size_t close = arguments.find('"', open + 1);
    if (close == std::string_view::npos) break;
    strings.push_back(arguments.substr(open + 1, close - open - 1));
    open = arguments.find('"', close + 1);
  }
  return strings;
}

}  // namespace

// .file 1 "directory" "name" md5 0x..., where the directory is optional.
void SourceTracker::read_file_directive(std::string_view arguments) {
  const std::optional<uint64_t> number = parse_number(take_word(arguments), 10);
  const std::vector<std::string_view> strings = strings_in(arguments);
  if (!number || strings.empty()) return;
  const std::string_view name = strings[strings.size() > 1 ? 1 : 0];
  const bool is_whole = strings.size() == 1 || strings[0].empty() || name.starts_with('/');
  files_[*number] = is_whole ? std::string(name) : cat(strings[0], '/', name);
}

void SourceTracker::read_loc_directive(std::string_view arguments) {
  position_.file = take_number(arguments);
  position_.line = take_number(arguments);
  position_.column = take_number(arguments);
  has_moved_ = true;
}

void SourceTracker::set_line(SourceLine line) {
  // Numbered from the top, clear of .file.
  const uint64_t unused = std::numeric_limits<uint64_t>::max() - named_files_.size();
  const auto [file, is_new] = named_files_.try_emplace(std::move(line.file), unused);
  if (is_new) files_[unused] = file->first;
  position_ = {file->second, line.line, line.column};
  has_moved_ = true;
}

void SourceTracker::read_comment(std::string_view comment) {
  if (comment.starts_with(";;#ASMSTART")) in_inline_asm_ = true;
  if (comment.starts_with(";;#ASMEND")) in_inline_asm_ = false;
}

void SourceTracker::annotate(Place& place, Program& program) {
  if (std::exchange(has_moved_, false)) {
    source_ = isa::kNoIndex;
    const auto file = files_.find(position_.file);
    if (position_.line != 0 && file != files_.end()) {
      const auto [source, is_new] = sources_.try_emplace(position_, program.sources.size());
      if (is_new) program.sources.push_back({file->second, position_.line, position_.column});
      source_ = source->second;
    }
  }
  place.source = source_;
  place.inline_asm = in_inline_asm_;
}

std::string block_end(std::string_view opening) { return ".end_" + lowercase(opening.substr(1)); }

bool read_block(LineReader& lines, std::string_view opening, std::string_view subject,
                Declarations& declarations, const isa::Symbols* symbols) {
  const std::string end = block_end(opening);
  const bool is_descriptor = contains(end, "kernel");
  if (is_descriptor) declarations.declare(subject, Declared::kernel);
  // Metadata has its keys in order, so a kernel's symbol comes before its wave size.
  for (Line line; is_descriptor ? lines.next(line) : lines.next_raw(line);) {
    const std::string_view text = is_descriptor ? line.code : trim(line.whole);
    std::string_view rest = text.starts_with("- ") ? trim(text.substr(2)) : text;
    const std::string_view key = take_word(rest);
    if (key.size() == end.size() && lowercase(key) == end) return true;
    if (key == ".symbol" && rest.starts_with(':')) {
      subject = unquoted(rest.substr(1));
      if (subject.ends_with(".kd")) subject.remove_suffix(3);
      declarations.declare(subject, Declared::kernel);
    } else if (key == ".amdhsa_user_sgpr_kernarg_preload_length") {
      if (integer_argument(rest, 0, symbols) != 0) declarations.declare_preload(subject);
    } else if (const int wave_size = wave_size_in(text, symbols);
               wave_size != 0 && !subject.empty()) {
      declarations.declare(subject, Declared::kernel, wave_size);
    }
  }
  return false;
}

}  // namespace wavesim::assembly
