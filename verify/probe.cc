#include "verify/probe.h"

#include <span>
#include <utility>

#include "isa/routine_context.h"
#include "isa/waits.h"

namespace wavesim::verify {

Bench::Bench(const isa::Target& target) : decoder_(target), end_(line("s_endpgm")) {
  program_.target = target;
  program_.files = {"<probe>"};
  for (int wait_states = 0; wait_states <= Gap::kWidest; ++wait_states) {
    Lines& nops = nops_.emplace_back();
    for (const std::string& text : isa::spell_nops(wait_states, target)) nops.push_back(line(text));
  }
}

const Line* Bench::line(std::string_view text) {
  if (const auto known = by_text_.find(text); known != by_text_.end()) return known->second;
  const Line& line = lines_.emplace_back(std::string(text), decoder_.decode(text));
  by_text_.emplace(line.text, &line);
  return &line;
}

const Lines& Bench::lay_out(const Probe& probe, int width) {
  const auto append = [this](std::span<const Line* const> lines) {
    layout_.insert(layout_.end(), lines.begin(), lines.end());
  };
  const Gap& gap = *probe.gap;
  layout_.clear();
  append(gap.lead);
  append(probe.head);
  append(gap.before);
  append(gap.steps.empty() ? std::span(std::as_const(nops_[width]))
                           : std::span(gap.steps).first(width));
  append(gap.after);
  layout_.push_back(probe.consumer);
  if (probe.consumer != end_) layout_.push_back(end_);
  return layout_;
}

const isa::Program& Bench::build(const Probe& probe, int width) {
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
  isa::apply_routine_context(program_);
  return program_;
}

}  // namespace wavesim::verify
