#include "asm/text/marked_source.h"

#include <algorithm>
#include <utility>

#include "asm/text/lines.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

using Role = Source::Role;
using Statement = Source::Statement;

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kIdentPrefix = "\"wavesim ";

// A body's own mark follows its opening line, so that line has two.
uint64_t line_mark(size_t statement) { return 2 * statement; }
uint64_t body_mark(size_t statement) { return (2 * statement) + 1; }

// ".macro load a, b" is called "load", and ".rept 4" just ".rept".
std::string body_name(std::string_view opening) {
  opening = without_labels(opening);
  const std::string directive = lowercase(take_word(opening));
  return directive == ".macro" ? std::string(take_word(opening)) : directive;
}

}  // namespace

std::string MarkedSource::plain_text() const {
  std::string text;
  for (const Statement& statement : source_.statements) text.append(statement.text).push_back('\n');
  return text;
}

void MarkedSource::render(
    Marks marks, const std::function<void(std::string_view, const Statement&)>& write) const {
  for (size_t i = 0; i < source_.statements.size(); ++i) {
    const Statement& statement = source_.statements[i];
    const Role role = statement.role;
    const auto write_mark = [&](uint64_t mark) {
      if (marks == Marks::idents) write(cat(".ident ", kIdentPrefix, mark, '"'), statement);
      if (marks == Marks::relocations) write(cat(".reloc ., R_AMDGPU_NONE, ", mark), statement);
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
InputError MarkedSource::error_from(std::string_view complaints, Marks marks) const {
  constexpr std::string_view kError = "error: ";
  constexpr std::string_view kInput = "<stdin>:";
  const size_t error = complaints.find(kError);
  if (error == kNowhere) return {source_.files[0], 0, "llvm-mc failed, and gave no reason"};
  const std::string_view rest = complaints.substr(complaints.rfind('\n', error) + 1);
  const std::vector<std::string_view> lines = split(rest, '\n');
  std::string message(
      lines[0].substr(std::min(lines[0].find(kError) + kError.size(), lines[0].size())));
  if (lines.size() > 1 && !lines[0].starts_with("<unknown>")) {
    message += cat(", in `", lines[1].substr(0, 200), '`');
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
  if (culprit == nullptr) return {source_.files[0], 0, message};
  return {source_.files[culprit->file], culprit->line, message};
}

std::vector<MarkedSource::Sighting> MarkedSource::idents_in(std::string_view output) {
  std::vector<Sighting> sightings;
  LineReader lines(output);
  for (Line line; lines.next_raw(line);) {
    std::string_view rest = trim(line.whole);
    if (take_word(rest) != ".ident" || !rest.starts_with(kIdentPrefix)) continue;
    rest.remove_prefix(kIdentPrefix.size());
    if (const auto mark = parse_number(take_word(rest), 10))
      sightings.push_back({line.number, *mark});
  }
  return sightings;
}

void MarkedSource::attribute(Program& program, std::span<const Sighting> sightings,
                             const std::function<uint64_t(const Place&)>& position_of) const {
  struct Call {
    const Statement* site;
    const Statement* body;
    uint32_t expansion = isa::kNoIndex;  // Made only for a call that emits code.
  };
  std::vector<Call> calls;
  const Statement unmarked;
  const Statement* current = &unmarked;
  const auto follow = [&](uint64_t mark) {
    if (mark / 2 >= source_.statements.size()) return;
    const Statement& statement = source_.statements[mark / 2];
    if (mark == line_mark(mark / 2)) {
      current = &statement;
    } else if (statement.role == Role::opens_body) {
      calls.push_back({current, &statement});
    } else if (!calls.empty()) {
      current = calls.back().site;
      calls.pop_back();
    }
  };

  program.files = source_.files;
  auto sighting = sightings.begin();
  // Sections can put code in another order than the output has it in.
  std::vector<std::reference_wrapper<Place>> places(program.places.begin(), program.places.end());
  std::ranges::stable_sort(places, {}, position_of);
  for (Place& place : places) {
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
    place.address = kNoAddress;
    place.file = current->file;
    place.line = current->line;
    place.column = current->column;
    place.inline_asm = (calls.empty() ? current : calls[0].site)->inline_asm;
  }
}

}  // namespace wavesim::assembly
