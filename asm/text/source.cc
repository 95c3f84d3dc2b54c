#include "asm/text/source.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>

#include "asm/file_bytes.h"
#include "asm/limits.h"
#include "asm/text/annotations.h"
#include "asm/text/directives.h"
#include "asm/text/lines.h"
#include "support/read_log.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

using Role = Source::Role;

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

// Sees the plain cases of runaway expansion at once. The assembler's caps stop the others.
class Nesting {
 public:
  void read(std::string_view word, std::string_view arguments) {
    if (word.starts_with(".if") || word == ".macro") ++guards_;
    if (is_one_of(word, ".endif .endm .endmacro")) --guards_;
    if (word == ".endr" && repeats_.size() > 1) repeats_.pop_back();
    if (!is_one_of(word, ".rept .rep .irp .irpc")) return;
    const int64_t count = word.starts_with(".rep") ? integer_argument(arguments, 0).value_or(1) : 1;
    repeats_.push_back(repeats_.back() * std::clamp<int64_t>(count, 0, limits::kInstructions + 1));
  }

  bool repeats_too_often() const { return repeats_.back() > limits::kInstructions; }
  bool is_unconditional() const { return guards_ == 0; }

 private:
  std::vector<int64_t> repeats_ = {1};
  int guards_ = 0;
};

class Loader {
 public:
  Loader(Source& source, const LoadOptions& options) : source_(source), options_(options) {}

  void load(std::string_view text, const std::string& name) {
    std::vector<std::string>& files = source_.files;
    const auto file = static_cast<uint16_t>(std::ranges::find(files, name) - files.begin());
    if (file == files.size()) files.push_back(name);
    bytes_ += text.size();
    if (bytes_ > limits::kSourceBytes || ++includes_ > limits::kIncludes ||
        open_.size() > limits::kIncludeDepth) {
      throw InputError(files[0], 0,
                       cat("too much source to assemble; the limits are ",
                           limits::kSourceBytes / limits::kMebibyte, " MiB and ", limits::kIncludes,
                           " included files, ", limits::kIncludeDepth, " deep"));
    }
    open_.push_back(name);
    LineReader lines(text);
    for (Line line; lines.next(line);) read_line(line, lines, file);
    open_.pop_back();
  }

 private:
  void read_line(const Line& line, LineReader& lines, uint16_t file) {
    if (line.comment.starts_with(";;#ASM"))
      in_inline_asm_ = line.comment.starts_with(";;#ASMSTART");
    if (line.code.empty()) return;
    const std::string_view statement = without_labels(line.code);
    std::string_view arguments = statement;
    const std::string word = lowercase(take_word(arguments));
    const auto add = [&](std::string_view text, Role role) {
      const size_t column = statement.empty() ? 1 : line.offset_of(statement) + 1;
      source_.statements.push_back({std::string(text), line.number, file,
                                    static_cast<uint16_t>(std::min(column, Place::kMaxColumn)),
                                    role, in_inline_asm_});
    };

    nesting_.read(word, arguments);
    if (nesting_.repeats_too_often()) {
      throw InputError(
          source_.files[file], line.number,
          cat("this repeats more than ", limits::kInstructions, " times, which is the limit"));
    }
    // A file that is missing or includes itself is left to the assembler, if a condition may skip
    // it.
    if (const auto path = word == ".include" ? find_include(unquoted(arguments)) : std::nullopt) {
      if (std::ranges::find(open_, *path) == open_.end()) {
        add(line.code.substr(0, line.code.size() - statement.size()), Role::silent);
        return load(FileBytes::open(*path).view(), *path);
      }
      if (nesting_.is_unconditional())
        throw InputError(source_.files[file], line.number, "this file includes itself");
    }
    if (const auto path =
            word == ".incbin" ? find_include(unquoted(argument_at(arguments, 0))) : std::nullopt) {
      ReadLog::note(*path);
    }
    if (classify_directive(word) == Directive::block) {
      const Role role = contains(word, "kernel") ? Role::silent : Role::metadata;
      add(line.code, role);
      return copy_block(lines, block_end(word), file, role);
    }
    // The labels stay, whatever becomes of the statement.
    const Role role = arguments.starts_with('=') && word != "." ? Role::silent : role_of(word);
    const bool stays = role != Role::metadata && role != Role::dropped;
    if (!stays) add(line.code.substr(0, line.code.size() - statement.size()), Role::silent);
    add(stays ? line.code : statement, role);
  }

  static Role role_of(std::string_view word) {
    if (is_one_of(word, ".macro .rept .rep .irp .irpc")) return Role::opens_body;
    if (is_one_of(word, ".endm .endmacro .endr .exitm")) return Role::closes_body;
    if (word.starts_with(".hsa_code_object_")) return Role::dropped;
    switch (classify_directive(word)) {
      case Directive::target: return Role::dropped;
      case Directive::expands: return word == ".include" ? Role::emits : Role::silent;
      case Directive::later: return Role::metadata;
      case Directive::set: return Role::silent;
      default: return Role::emits;
    }
  }

  void copy_block(LineReader& lines, std::string_view end, uint16_t file, Role role) {
    for (Line line; role == Role::metadata ? lines.next_raw(line) : lines.next(line);) {
      const std::string_view text = role == Role::metadata ? line.whole : line.code;
      source_.statements.push_back(
          {.text = std::string(text), .line = line.number, .file = file, .role = role});
      if (lowercase(trim(text)).starts_with(end)) return;
    }
    throw InputError(source_.files[file], source_.statements.back().line,
                     cat("the file ends before ", end, "; is it cut off?"));
  }

  // As the assembler searches, and then beside the file that includes it.
  std::optional<std::string> find_include(std::string_view name) const {
    std::vector<std::string> candidates = {name == "-" ? "./-" : std::string(name)};
    for (const std::string& folder : options_.include_dirs)
      candidates.push_back(cat(folder, '/', name));
    candidates.push_back(cat(open_.back().substr(0, open_.back().rfind('/') + 1), candidates[0]));
    const auto found = std::ranges::find_if(candidates, is_regular_file);
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  }

  Source& source_;
  const LoadOptions& options_;
  std::vector<std::string> open_;
  Nesting nesting_;
  uint64_t bytes_ = 0;
  uint32_t includes_ = 0;
  bool in_inline_asm_ = false;
};

}  // namespace

Source gather_source(std::string_view text, const std::string& name, const LoadOptions& options) {
  Source source;
  Loader(source, options).load(text, name);
  return source;
}

}  // namespace wavesim::assembly
