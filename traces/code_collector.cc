#include "traces/code_collector.h"

#include <algorithm>
#include <limits>

#include "isa/text.h"
#include "traces/huge_pages.h"
#include "traces/limits.h"

namespace wavesim::traces {

using isa::Class;
using isa::Index;
using Malformed = isa::ProgramBuilder::Malformed;

// What a tool printed is valid code, so a line that does not decode is not the user's mistake.
CodeCollector::CodeCollector(const Text& text)
    : builder_(text.target, text.name,
               text.dialect == Dialect::source ? Malformed::error : Malformed::gap) {
  // Room that is never written takes no memory, while growing would double the peak.
  constexpr size_t kShortLine = 16;
  builder_.reserve(std::min<size_t>(text.bytes->size() / kShortLine, limits::kInstructions));
  if (text.bytes->size() > 2 * limits::kMebibyte) {
    prefer_huge_pages(program().code);
    prefer_huge_pages(program().places);
  }
  program().storage.push_back(text.bytes);
}

void CodeCollector::refuse_size(uint32_t line, std::string_view things) {
  throw isa::InputError(
      program().files[0], line,
      isa::cat("more than ", limits::kInstructions, ' ', things, ", which is the limit"));
}

void CodeCollector::add_label(std::string_view name, uint32_t line) {
  if (program().labels.size() >= limits::kInstructions) refuse_size(line, "labels");
  builder_.add_label(name);
}

void CodeCollector::make_room(const isa::Place& place) {
  const isa::Program& code = program();
  if (code.size() >= limits::kInstructions) refuse_size(place.line, "instructions");
  if (code.gaps.size() >= limits::kUnreadLines) {
    throw isa::InputError(code.files[0], code.places[code.gaps[0].at].line,
                          isa::cat(code.gaps[0].reason, "; and ", limits::kUnreadLines,
                                   " more lines cannot be read, which is the limit"));
  }
  if (std::exchange(is_skipping_, false) && code.size() > 0) {
    const uint64_t skipped = place.address - code.places.back().address - code.code.back().size;
    while (!fillers_.empty() && fillers_.back().before == code.size()) fillers_.pop_back();
    if (skipped <= std::numeric_limits<uint32_t>::max()) add_filler(skipped, 1);
  }
}

void CodeCollector::add_instruction(const isa::Place& place, const EncodingNote& note,
                                    const isa::Symbols& symbols) {
  make_room(place);
  try {
    builder_.add_instruction(place, &symbols, note.size);
  } catch (const isa::InputError& error) {
    throw BadInstruction(error);
  }
  const isa::Instruction& instruction = program().code.back();
  if (!instruction.is(Class::nop)) is_reached_ = falls_through(instruction);
  reads_pc_ |= instruction.is(Class::getpc);
  if (has_numeric_target(instruction, place.text)) {
    const bool as_disassembled =
        note.address != isa::kNoAddress && note.size != 0 &&
        static_cast<uint16_t>(note.first_word) == static_cast<uint16_t>(instruction.immediate);
    numeric_branches_.push_back({program().size() - 1, as_disassembled});
  }
}

void CodeCollector::add_unknown(const isa::Place& place, std::string reason) {
  make_room(place);
  builder_.add_unknown(place, std::move(reason));
  is_reached_ = true;
}

void CodeCollector::add_filler(uint32_t bytes, uint32_t alignment) {
  fillers_.push_back({program().size(), bytes, alignment});
}

void CodeCollector::repeat_last(uint64_t count, uint32_t line) {
  isa::Program& code = program();
  if (code.size() == 0) throw isa::InputError(code.files[0], line, "there is nothing to repeat");
  if (count > limits::kInstructions - code.size()) refuse_size(line, "instructions");
  isa::Place place = code.places.back();
  const EncodingNote note{.size = code.code.back().size};
  code.expansions.push_back({.macro = "(then repeated)", .line = place.line});
  code.places.back().expansion = place.expansion = code.expansions.size() - 1;
  place.line = line;
  const isa::Symbols none;
  for (uint64_t i = 0; i < count; ++i) add_instruction(place, note, none);
}

Input CodeCollector::finish(const Declarations& declarations, const LoadOptions& options) && {
  isa::Program& code = program();
  if (code.size() == 0) throw NoCode(code.files[0], 0, "no AMD GPU instruction found in this file");
  code.routines = declarations.routines(code, options);
  resolve_numeric_branches(code, numeric_branches_, fillers_);

  // Jumps through registers are followed by address, so lend some that take fillers into account.
  std::vector<uint64_t> addresses;
  if (reads_pc_ && !has_addresses(code)) {
    const isa::CodeLayout layout = assembled_layout(code, fillers_);
    addresses.reserve(code.size());
    for (Index at = 0; at < code.size(); ++at) {
      addresses.push_back(std::exchange(code.places[at].address, layout.offset_of(at)));
    }
  }
  Input input{.program = std::move(builder_).finish(options.entry.value_or(isa::Entry::kernel)),
              .fillers = std::move(fillers_),
              .options = options};
  for (Index at = 0; at < addresses.size(); ++at) input.program.places[at].address = addresses[at];
  return input;
}

}  // namespace wavesim::traces
