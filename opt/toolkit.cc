#include "opt/toolkit.h"

#include <utility>

#include "hazards/inserter.h"
#include "isa/encodable.h"
#include "program/edit_list.h"
#include "sim/timing/estimate.h"

namespace wavesim::opt {

Toolkit::Toolkit(const isa::Target& target, const hazards::Rulebook& rulebook,
                 const sim::Parameters& parameters)
    : target_(target),
      rulebook_(rulebook),
      parameters_(without_fetch_time(parameters)),
      alus_(target),
      accesses_(target),
      decoder_(target) {}

const isa::Syntax* Toolkit::parse(std::string_view text) {
  try {
    syntax_.parse(text);
    return &syntax_;
  } catch (const InputError&) {
    return nullptr;
  }
}

isa::Instruction Toolkit::decode(std::string_view text) {
  isa::Instruction instruction = decoder_.decode(text);
  if (target_.wave_size == 64) instruction.classes.add(isa::Class::wave64);
  return instruction;
}

Encoded Toolkit::accept(std::string text) {
  try {
    syntax_.parse(text);
    if (!isa::is_aligned(syntax_, target_)) {
      return {"", "the registers would not be aligned as the target requires"};
    }
    if (const auto fault = isa::encoding_fault(decode(text), syntax_, target_)) return {"", *fault};
    return {std::move(text)};
  } catch (const InputError&) {
    return {"", "the target has no such instruction"};
  }
}

Cost Toolkit::measure(std::vector<isa::Instruction> code,
                      std::span<const std::string_view> texts) const {
  if (code.empty()) return {};
  Program program{.target = target_, .code = std::move(code), .files = {""}};
  for (const std::string_view text : texts) program.places.push_back({.text = text});
  program.routines.push_back({.end = program.size(), .wave_size = target_.wave_size});
  EditList edit_list(program);
  hazards::pad(edit_list, rulebook_);
  Cost cost = size_of(edit_list.program().code);
  cost.cycles = sim::timing::estimate_cycles(edit_list.program().code, target_, parameters_);
  return cost;
}

sim::Parameters without_fetch_time(sim::Parameters parameters) {
  parameters.set(sim::Parameter::fetch_latency, 0, "");
  return parameters;
}

Cost size_of(std::span<const isa::Instruction> code) {
  Cost cost{.instructions = std::ssize(code)};
  for (const isa::Instruction& instruction : code) cost.bytes += instruction.size;
  return cost;
}

}  // namespace wavesim::opt
