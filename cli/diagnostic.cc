#include "cli/diagnostic.h"

#include <algorithm>

#include "isa/error.h"
#include "isa/syntax.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

using isa::Index;
using isa::kNoIndex;

Site site_of(const isa::Program& program, Index at) {
  Site site;
  if (at >= program.size()) {
    site.file = program.files.empty() ? "" : program.files.front();
    return site;
  }
  const isa::Place& place = program.places[at];
  site.file = program.file_of(at);
  site.line = place.line;
  site.column = place.column;
  site.address = place.address;
  site.text = place.text;
  site.kernel = program.routine_of(at).name;
  site.inline_asm = place.inline_asm;
  site.mark_size = std::min(site.text.find_first_of(" \t"), site.text.size());
  if (place.source != kNoIndex) site.source = program.sources[place.source];
  for (uint32_t call = place.expansion; call != kNoIndex; call = program.expansions[call].parent) {
    const isa::Expansion& expansion = program.expansions[call];
    site.macros.push_back({expansion.macro, program.files[expansion.file], expansion.line});
  }
  return site;
}

// Appends the operands of one instruction, or of half a pair, that name any of `registers`.
void find_mentions(std::string_view text, isa::RegisterRange registers,
                   std::vector<std::string_view>& mentions) {
  isa::Syntax syntax;
  try {
    syntax.parse(isa::trim(text));
  } catch (const isa::InputError&) {
    return;  // Symbolic registers have no values here, so the mark stays on the mnemonic.
  }
  const auto overlaps = [&](isa::RegisterRange range) { return range.overlaps(registers); };
  for (const isa::Argument& argument : syntax.arguments()) {
    const bool is_list = argument.kind == isa::Argument::Kind::list;
    if (is_list ? std::ranges::any_of(syntax.list(), overlaps) : overlaps(argument.range)) {
      mentions.push_back(argument.text);
    }
  }
}

Site marked_site(const isa::Program& program, Index at, isa::RegisterRange registers,
                 bool written) {
  Site site = site_of(program, at);
  const std::string_view text = site.text;
  const size_t pair = text.find("::");
  std::vector<std::string_view> mentions;
  find_mentions(text.substr(0, pair), registers, mentions);
  if (pair != std::string_view::npos) find_mentions(text.substr(pair + 2), registers, mentions);
  if (!mentions.empty()) {
    // Destinations come first.
    const std::string_view mark = written ? mentions.front() : mentions.back();
    site.mark_start = mark.data() - text.data();
    site.mark_size = mark.size();
  }
  return site;
}

}  // namespace

Diagnostic describe(const isa::Program& program, const isa::Finding& finding) {
  using isa::HazardKind;
  Diagnostic diagnostic = {.finding = finding, .target = program.target.name()};
  if (finding.counter) diagnostic.counter = name_of(*finding.counter, program.target.family());
  diagnostic.consumer =
      marked_site(program, finding.consumer, finding.registers, finding.kind != HazardKind::raw);
  if (finding.producer != kNoIndex) {
    diagnostic.producer =
        marked_site(program, finding.producer, finding.registers, finding.kind != HazardKind::war);
  }
  if (finding.short_wait != kNoIndex) diagnostic.short_wait = site_of(program, finding.short_wait);
  for (const Index step : finding.path) diagnostic.path.push_back(site_of(program, step));
  return diagnostic;
}

Unread describe(const isa::Program& program, const isa::Gap& gap) {
  return {site_of(program, gap.at), gap.reason};
}

std::vector<isa::Gap> selected_gaps(const isa::Program& program) {
  std::vector<isa::Gap> gaps;
  for (const isa::Gap& gap : program.gaps) {
    if (gap.at >= program.size() || program.routine_of(gap.at).selected) gaps.push_back(gap);
  }
  return gaps;
}

int64_t selected_instructions(const isa::Program& program) {
  int64_t count = 0;
  for (const isa::Routine& routine : program.routines) {
    if (!routine.selected) continue;
    count +=
        std::count_if(program.places.begin() + routine.first, program.places.begin() + routine.end,
                      [](const isa::Place& place) { return !place.is_alignment; });
  }
  return count;
}

std::string hex(uint64_t number) { return isa::hexadecimal(number); }

}  // namespace wavesim::cli
