#include "opt/target_info.h"

#include <algorithm>
#include <utility>

#include "hazards/inserter.h"
#include "isa/encodable.h"
#include "program/edit_list.h"
#include "sim/timing/estimate.h"

namespace wavesim::opt {

TargetInfo::TargetInfo(const isa::Target& target, const hazards::Rulebook& rulebook,
                       const sim::Parameters& parameters)
    : target_(target),
      rulebook_(rulebook),
      parameters_(without_fetch_time(parameters)),
      alus_(target),
      accesses_(target),
      decoder_(target) {}

bool TargetInfo::depends_on_symbols(const isa::Instruction& instruction, std::string_view text) {
  try {
    const isa::PackedFields plain = decoder_.decode(text).packed_fields;
    const isa::PackedFields& read = instruction.packed_fields;
    return plain.size != read.size || plain.bytes != read.bytes;
  } catch (const InputError&) {
    return true;
  }
}

isa::Instruction TargetInfo::decode(std::string_view text) {
  isa::Instruction instruction = decoder_.decode(text);
  if (target_.wave_size == 64) instruction.classes.add(isa::Class::wave64);
  return instruction;
}

Encoded TargetInfo::accept(std::string text) {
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

// The sources may not fit one encoding, so a prototype of the opcode takes them from registers.
exec::Scalar TargetInfo::evaluate(const Alu& alu, std::span<const exec::Scalar> sources) {
  const exec::Scalar unknown = exec::Scalar::unknown(0, 32);
  const Signature& signature = *alu.signature;
  const auto is_integer = [](Type type) { return type == Type::bits32; };
  if (!alu.gives(Type::bits32) || !std::ranges::all_of(signature.sources, is_integer))
    return unknown;

  const uint16_t first = signature.is_vector ? isa::reg::kVgpr0 : isa::reg::kSgpr0;
  auto prototype = prototypes_.find(&signature);
  if (prototype == prototypes_.end()) {
    Alu plain = {.signature = &signature, .result = Value::of({first, 1}), .carry = alu.carry};
    for (size_t i = 0; i < sources.size(); ++i) {
      plain.sources.push_back(Value::of({static_cast<uint16_t>(first + i), 1}));
    }
    const isa::Instruction instruction = decode(spellings_of(plain).back());
    prototype = prototypes_.try_emplace(&signature, instruction, target_, target_.wave_size).first;
  }
  const auto read = [&](uint16_t number) {
    return number == isa::reg::kScc ? exec::Scalar::unknown(0, 1) : sources[number - first];
  };
  return prototype->second.fold(read).value_or(unknown);
}

Cost TargetInfo::measure(std::vector<isa::Instruction> code,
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
