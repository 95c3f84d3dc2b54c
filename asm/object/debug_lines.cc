#include "asm/object/debug_lines.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "asm/object/elf.h"
#include "asm/text/lines.h"
#include "asm/tool.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

// Reads what `llvm-dwarfdump --debug-line` prints: for each unit its folders, its files, and rows.
class LineTable {
 public:
  explicit LineTable(std::string_view dump) {
    LineReader lines(dump);
    for (Line line; lines.next_raw(line);) read(trim(line.whole));
    // Where one sequence ends and the next begins, the beginning counts.
    std::ranges::stable_sort(rows_, {},
                             [](const Row& row) { return std::pair(row.address, !row.ends); });
  }

  void annotate(Program& program) const {
    std::map<std::tuple<size_t, uint32_t, uint32_t>, uint32_t> sources;
    for (Place& place : program.places) {
      const auto next = std::ranges::upper_bound(rows_, place.address, {}, &Row::address);
      if (next == rows_.begin() || next[-1].ends || next[-1].line == 0) continue;
      const Row& row = next[-1];
      const auto [source, is_new] =
          sources.try_emplace({row.file, row.line, row.column}, program.sources.size());
      if (is_new) program.sources.push_back({files_[row.file], row.line, row.column});
      place.source = source->second;
    }
  }

 private:
  struct Row {
    uint64_t address = 0;
    uint32_t line = 0;
    uint32_t column = 0;
    size_t file = 0;
    bool ends = false;
  };

  static uint64_t take_number(std::string_view& text) {
    return parse_number(take_word(text), 10).value_or(0);
  }

  void read(std::string_view text) {
    const std::string_view key = take_word(text);
    if (key.starts_with("0x")) return read_row(parse_number(key.substr(2), 16).value_or(0), text);
    if (text.empty()) return;
    text = trim(text.substr(1));  // Past "[" or ":".
    if (key == "debug_line") {
      folders_.clear();
      unit_files_.clear();
    } else if (key == "include_directories") {
      const uint64_t number = take_number(text);
      folders_[number] = unquoted(text.substr(text.find('=') + 1));
    } else if (key == "file_names") {
      unit_files_[take_number(text)] = files_.size();
      files_.emplace_back();
    } else if (key == "name" && !files_.empty()) {
      files_.back() = unquoted(text);
    } else if (key == "dir_index" && !files_.empty() && !files_.back().starts_with('/')) {
      const std::string_view folder = folders_[take_number(text)];
      if (!folder.empty()) files_.back() = cat(folder, '/', files_.back());
    }
  }

  void read_row(uint64_t address, std::string_view fields) {
    const uint32_t line = take_number(fields);
    const uint32_t column = take_number(fields);
    const auto file = unit_files_.find(take_number(fields));
    if (file == unit_files_.end()) return;
    rows_.push_back({address, line, column, file->second, fields.ends_with("end_sequence")});
  }

  std::map<uint64_t, std::string_view> folders_;
  std::map<uint64_t, size_t> unit_files_;
  std::vector<std::string> files_;
  std::vector<Row> rows_;
};

}  // namespace

// Asking llvm-objdump for the lines would double its time.
void add_source_lines(Input& input) {
  if (input.object == nullptr) return;
  const Elf elf(*input.object);
  // In an object file with several code sections, an address does not tell which.
  const bool is_ambiguous = elf.header().e_type == ET_REL &&
                            std::ranges::count_if(elf.sections(), &Elf::Section::holds_code) > 1;
  if (elf.find_section(".debug_line") == nullptr || is_ambiguous) return;
  std::string dump;
  try {
    dump = Tools(input.name(), input.options)
               .output_of("llvm-dwarfdump", {"--debug-line", "-"}, *input.object);
  } catch (const InputError&) {
    return;  // No verdict depends on source lines.
  }
  LineTable(dump).annotate(input.program);
}

}  // namespace wavesim::assembly
