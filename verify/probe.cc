#include "verify/probe.h"

#include <span>

#include "isa/waits.h"
#include "program/routine_context.h"
#include "support/text.h"

namespace wavesim::verify {

ProbeBuilder::ProbeBuilder(const isa::Target& target) : decoder_(target), end_(line("s_endpgm")) {
  program_.target = target;
  program_.files = {"<probe>"};
  for (int wait_states = 0; wait_states <= Gap::kMaxWidth; ++wait_states) {
    Lines& nops = nops_.emplace_back();
    for (const std::string& text : isa::spell_nops(wait_states, target)) nops.push_back(line(text));
  }
}

const Line* ProbeBuilder::line(const std::string& text, std::string_view for_llvm) {
  auto known = lines_.find(text);
  if (known == lines_.end()) {
    const Line line{for_llvm.empty() ? text : cat(for_llvm, " ; ", text), decoder_.decode(text)};
    known = lines_.emplace(text, line).first;
  }
  return &known->second;
}

const Lines& ProbeBuilder::lay_out(const Probe& probe, int width) {
  using Span = std::span<const Line* const>;
  const auto append = [this](Span lines) {
    layout_.insert(layout_.end(), lines.begin(), lines.end());
  };
  const Gap& gap = *probe.gap;
  const Span steps = gap.steps.empty() ? Span(nops_[width]) : Span(gap.steps).first(width);
  layout_.clear();
  append(gap.lead);
  append(Span(probe.head).first(probe.producer));
  if (gap.is_early) append(steps);
  append(Span(probe.head).subspan(probe.producer));
  append(gap.before);
  if (!gap.is_early) append(steps);
  append(gap.after);
  layout_.push_back(probe.consumer);
  if (probe.consumer != end_) layout_.push_back(end_);
  return layout_;
}

const Program& ProbeBuilder::build(const Probe& probe, int width) {
  program_.code.clear();
  program_.places.clear();
  for (const Line* line : lay_out(probe, width)) {
    isa::Instruction& instruction = program_.code.emplace_back(line->instruction);
    program_.places.push_back({.text = line->text, .line = program_.size()});
    if (instruction.is(isa::Class::branch)) instruction.target = program_.size();
    if (instruction.is_any({isa::Class::jump, isa::Class::call})) {
      instruction.classes.add(isa::Class::leaves);
    }
  }
  program_.routines = {
      {.end = program_.size(), .entry = probe.entry, .wave_size = target().wave_size}};
  apply_routine_context(program_);
  return program_;
}

}  // namespace wavesim::verify
