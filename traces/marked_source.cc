#include "traces/marked_source.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "isa/text.h"
#include "traces/annotations.h"
#include "traces/directives.h"
#include "traces/file_bytes.h"
#include "traces/limits.h"
#include "traces/lines.h"

namespace wavesim::traces {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kIdentPrefix = "\"wavesim ";

// A body's own mark follows its opening line, so that line has two.
uint64_t line_mark(size_t statement) { return 2 * statement; }
uint64_t body_mark(size_t statement) { return (2 * statement) + 1; }

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

// ".macro load a, b" is called "load", and ".rept 4" just ".rept".
std::string body_name(std::string_view opening) {
  opening = without_labels(opening);
  const std::string directive = isa::lowercase(take_word(opening));
  return directive == ".macro" ? std::string(take_word(opening)) : directive;
}

}  // namespace

// Puts included files in place of their .include, whether or not a condition will skip them.
class MarkedSource::Loader {
 public:
  Loader(MarkedSource& source, const LoadOptions& options) : source_(source), options_(options) {}

  void load(std::string_view text, const std::string& name) {
    std::vector<std::string>& files = source_.files_;
    const auto file = static_cast<uint16_t>(std::ranges::find(files, name) - files.begin());
    if (file == files.size()) files.push_back(name);
    bytes_ += text.size();
    if (bytes_ > limits::kSourceBytes || ++includes_ > limits::kIncludes ||
        open_.size() > limits::kIncludeDepth) {
      throw isa::InputError(
          files[0], 0,
          isa::cat("too much source to assemble; the limits are ",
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
    const std::string word = isa::lowercase(take_word(arguments));
    const auto add = [&](std::string_view text, Role role) {
      const size_t column = statement.empty() ? 1 : line.offset_of(statement) + 1;
      source_.statements_.push_back({std::string(text), line.number, file,
                                     static_cast<uint16_t>(std::min<size_t>(column, INT16_MAX)),
                                     role, in_inline_asm_});
    };

    if (word == ".include") {
      if (const std::optional<std::string> path = find_include(unquoted(arguments))) {
        add(line.code.substr(0, line.code.size() - statement.size()), Role::silent);
        return load(FileBytes::open(*path).view(), *path);
      }
    }
    if (classify_directive(word) == Directive::block) {
      const Role role = word.ends_with("metadata") ? Role::metadata : Role::silent;
      add(line.code, role);
      return copy_block(lines, block_end(word), file, role);
    }
    add(line.code, arguments.starts_with('=') ? Role::silent : role_of(word));
  }

  static Role role_of(std::string_view word) {
    if (is_one_of(word, ".macro .rept .rep .irp .irpc")) return Role::opens_body;
    if (is_one_of(word, ".endm .endmacro .endr .exitm")) return Role::closes_body;
    if (word.starts_with(".hsa_code_object_")) return Role::dropped;
    switch (classify_directive(word)) {
      case Directive::target: return Role::dropped;
      case Directive::expands: return word == ".include" ? Role::emits : Role::silent;
      case Directive::set: return Role::silent;
      default: return Role::emits;
    }
  }

  void copy_block(LineReader& lines, std::string_view end, uint16_t file, Role role) {
    for (Line line; role == Role::metadata ? lines.next_raw(line) : lines.next(line);) {
      const std::string_view text = role == Role::metadata ? line.whole : line.code;
      source_.statements_.push_back(
          {.text = std::string(text), .line = line.number, .file = file, .role = role});
      if (isa::lowercase(isa::trim(text)).starts_with(end)) return;
    }
    throw isa::InputError(source_.files_[file], source_.statements_.back().line,
                          isa::cat("the file ends before ", end, "; is it cut off?"));
  }

  // As the assembler searches, and then beside the file that includes it. A file that is missing or
  // includes itself is left to the assembler, which knows whether a condition skips it.
  std::optional<std::string> find_include(std::string_view name) const {
    std::vector<std::string> candidates = {name == "-" ? "./-" : std::string(name)};
    for (const std::string& folder : options_.include_dirs)
      candidates.push_back(isa::cat(folder, '/', name));
    candidates.push_back(
        isa::cat(open_.back().substr(0, open_.back().rfind('/') + 1), candidates[0]));
    const auto found = std::ranges::find_if(candidates, is_regular_file);
    if (found == candidates.end() || std::ranges::find(open_, *found) != open_.end())
      return std::nullopt;
    return *found;
  }

  MarkedSource& source_;
  const LoadOptions& options_;
  std::vector<std::string> open_;
  uint64_t bytes_ = 0;
  uint32_t includes_ = 0;
  bool in_inline_asm_ = false;
};

MarkedSource::MarkedSource(std::string_view text, const std::string& name,
                           const LoadOptions& options) {
  Loader(*this, options).load(text, name);
}

std::string MarkedSource::plain_text() const {
  std::string text;
  for (const Statement& statement : statements_) text.append(statement.text).push_back('\n');
  return text;
}

void MarkedSource::render(
    Marks marks, const std::function<void(std::string_view, const Statement&)>& write) const {
  for (size_t i = 0; i < statements_.size(); ++i) {
    const Statement& statement = statements_[i];
    const Role role = statement.role;
    const auto write_mark = [&](uint64_t mark) {
      if (marks == Marks::idents) write(isa::cat(".ident ", kIdentPrefix, mark, '"'), statement);
      if (marks == Marks::relocations)
        write(isa::cat(".reloc ., R_AMDGPU_NONE, ", mark), statement);
    };
    if (role == Role::dropped || (role == Role::metadata && marks != Marks::none)) continue;
    if (role == Role::emits || role == Role::opens_body) write_mark(line_mark(i));
    if (role == Role::closes_body) write_mark(body_mark(i));
    write(statement.text, statement);
    if (role == Role::opens_body) write_mark(body_mark(i));
  }
}

std::string MarkedSource::text(Marks marks) const {
  std::string text;
  render(marks,
         [&](std::string_view line, const Statement&) { text.append(line).push_back('\n'); });
  return text;
}

// An error inside a macro is followed by notes, the last of which names the outermost call.
isa::InputError MarkedSource::error_from(std::string_view complaints, Marks marks) const {
  constexpr std::string_view kError = "error: ";
  constexpr std::string_view kInput = "<stdin>:";
  const size_t error = complaints.find(kError);
  if (error == kNowhere) return {files_[0], 0, "llvm-mc failed, and gave no reason"};
  const std::string_view rest = complaints.substr(complaints.rfind('\n', error) + 1);
  const std::vector<std::string_view> lines = isa::split(rest, '\n');
  std::string message(
      lines[0].substr(std::min(lines[0].find(kError) + kError.size(), lines[0].size())));
  if (lines.size() > 1 && !lines[0].starts_with("<unknown>")) {
    message += isa::cat(", in `", lines[1].substr(0, 200), '`');
  }
  if (message.starts_with("Could not find include file")) message += "; name its folder with -I";
  if (message.starts_with("expected absolute expression"))
    message += "; does a symbol need --defsym?";

  const auto located =
      std::ranges::find_if(lines, [&](auto line) { return line.starts_with(kInput); });
  const Statement* culprit = nullptr;
  if (located != lines.end()) {
    std::string_view position = located->substr(kInput.size());
    uint64_t remaining = parse_number(take_word(position), 10).value_or(0);
    render(marks, [&](std::string_view, const Statement& statement) {
      if (--remaining == 0) culprit = &statement;
    });
  }
  if (culprit == nullptr) return {files_[0], 0, message};
  return {files_[culprit->file], culprit->line, message};
}

std::vector<MarkedSource::Sighting> MarkedSource::idents_in(std::string_view output) {
  std::vector<Sighting> sightings;
  LineReader lines(output);
  for (Line line; lines.next_raw(line);) {
    std::string_view rest = isa::trim(line.whole);
    if (take_word(rest) != ".ident" || !rest.starts_with(kIdentPrefix)) continue;
    rest.remove_prefix(kIdentPrefix.size());
    if (const auto mark = parse_number(take_word(rest), 10))
      sightings.push_back({line.number, *mark});
  }
  return sightings;
}

void MarkedSource::attribute(isa::Program& program, std::span<const Sighting> sightings,
                             const std::function<uint64_t(const isa::Place&)>& position_of) const {
  struct Call {
    const Statement* site;
    const Statement* body;
    uint32_t expansion = isa::kNoIndex;  // Made only for a call that emits code.
  };
  std::vector<Call> calls;
  const Statement unmarked;
  const Statement* current = &unmarked;
  const auto follow = [&](uint64_t mark) {
    if (mark / 2 >= statements_.size()) return;
    const Statement& statement = statements_[mark / 2];
    if (mark == line_mark(mark / 2)) {
      current = &statement;
    } else if (statement.role == Role::opens_body) {
      calls.push_back({current, &statement});
    } else if (!calls.empty()) {
      current = calls.back().site;
      calls.pop_back();
    }
  };

  program.files = files_;
  auto sighting = sightings.begin();
  for (isa::Place& place : program.places) {
    const uint64_t position = position_of(place);
    for (; sighting != sightings.end() && sighting->position <= position; ++sighting)
      follow(sighting->mark);
    place.expansion = isa::kNoIndex;
    for (Call& call : calls) {
      if (call.expansion == isa::kNoIndex) {
        call.expansion = program.expansions.size();
        program.expansions.push_back(
            {body_name(call.body->text), call.site->file, call.site->line, place.expansion});
      }
      place.expansion = call.expansion;
    }
    place.address = isa::kNoAddress;
    place.file = current->file;
    place.line = current->line;
    place.column = current->column;
    place.inline_asm = (calls.empty() ? current : calls[0].site)->inline_asm;
  }
}

}  // namespace wavesim::traces
