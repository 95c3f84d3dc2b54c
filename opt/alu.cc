#include "opt/alu.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "support/text.h"

namespace wavesim::opt {
namespace {

using Short = Signature::Short;

constexpr auto kScaleText = std::to_array<std::string_view>({"", " mul:2", " mul:4", " div:2"});

bool read_modifiers(const isa::Fields& fields, Alu& alu) {
  for (const isa::ModifierField& modifier : fields.modifiers) {
    const auto* scale =
        std::ranges::find(kScaleText, cat(' ', modifier.name, ':', modifier.value.value_or(0)));
    if (scale != kScaleText.end()) {
      alu.scale = static_cast<Scale>(scale - kScaleText.begin());
    } else if (modifier.kind == isa::ModifierKind::clamp &&
               modifier.form == isa::ModifierForm::flag) {
      alu.clamp = true;
    } else {
      return false;
    }
  }
  return !alu.has_output_modifiers() || alu.gives(Type::f32) || alu.gives(Type::f64);
}

// Adds the operands that a short form leaves out, and widens its constant.
bool lengthen(const Signature& signature, std::vector<Value>& values) {
  if (values.size() < 2) return false;
  const Value first = values.front();
  if (signature.short_kind == Short::accumulates) {
    values.push_back(first);
    return true;
  }
  std::optional<uint32_t>& constant = values.back().constant;
  if (!constant) return false;
  const auto low = static_cast<uint16_t>(*constant);
  constant = signature.short_kind == Short::signed16 ? static_cast<int16_t>(low) : int32_t{low};
  if (signature.results.size() + signature.sources.size() == 3)
    values.insert(values.begin(), first);
  return true;
}

// A wide operand widens a literal in ways of its own, so it may hold only a small integer.
bool suits(const Value& value, Type type) {
  if (value.is_nothing() || (value.has_modifiers() && !is_float(type))) return false;
  if (!value.constant) return true;
  const auto integer = static_cast<int32_t>(*value.constant);
  return type == Type::bits32 || type == Type::f32 ||
         (type == Type::bits64 && integer >= -16 && integer <= 64);
}

bool is_well_typed(const Alu& alu) {
  return std::ranges::equal(alu.sources, alu.signature->sources, suits);
}

// 0xffffffff and -1 are the same 32 bits, but not the same 64.
bool has_ambiguous_constant(const Alu& alu, const isa::Fields& fields) {
  return alu.gives(Type::bits64) &&
         std::ranges::any_of(fields.operands, [](const isa::Argument& argument) {
           return argument.kind == isa::Argument::Kind::real ||
                  (argument.kind == isa::Argument::Kind::integer && argument.value > 64);
         });
}

std::string spell(isa::Opcode opcode, std::string_view suffix, const Alu& alu, size_t sources) {
  std::vector<std::string> operands;
  if (!alu.signature->results.empty()) operands.push_back(spell(alu.result));
  if (alu.signature->results.size() == 2) operands.push_back(spell(alu.carry));
  for (size_t i = 0; i < sources; ++i) operands.push_back(spell(alu.sources[i]));
  return cat(isa::name_of(opcode), suffix, ' ', wavesim::join(operands, ", "),
             alu.clamp ? " clamp" : "", kScaleText[static_cast<size_t>(alu.scale)]);
}

bool fits_e32(const Alu& alu) {
  const Signature& signature = *alu.signature;
  const auto is_vcc = [](const Value& value) {
    return !value.range.empty() && value.range.first == isa::reg::kVcc;
  };
  return !alu.has_output_modifiers() && std::ranges::none_of(alu.sources, &Value::has_modifiers) &&
         (alu.sources.size() < 2 || alu.sources[1].is_vgpr()) &&
         (!alu.gives(Type::mask) || is_vcc(alu.result)) &&
         (signature.results.size() < 2 || is_vcc(alu.carry)) &&
         (signature.sources.back() != Type::mask || is_vcc(alu.sources.back()));
}

std::optional<std::string> spell_short_vector(const Alu& alu) {
  const Signature& signature = *alu.signature;
  if (!fits_e32(alu)) return std::nullopt;
  if (signature.has_e32) return spell(signature.opcode, "_e32", alu, alu.sources.size());
  if (signature.short_kind == Short::accumulates && alu.sources[2] == alu.result) {
    return spell(signature.short_opcode, "_e32", alu, 2);
  }
  return std::nullopt;
}

std::optional<std::string> spell_short_scalar(const Alu& alu) {
  const Signature& signature = *alu.signature;
  if (signature.short_kind == Short::none || !alu.sources.back().constant) return std::nullopt;
  const auto constant = static_cast<int32_t>(*alu.sources.back().constant);
  const bool fits = signature.short_kind == Short::signed16 ? std::in_range<int16_t>(constant)
                                                            : std::in_range<uint16_t>(constant);
  const bool is_inline = constant >= -16 && constant <= 64;
  const Value& named = signature.results.empty() ? alu.sources[0] : alu.result;
  if (!fits || is_inline || named.constant ||
      (alu.sources.size() == 2 && alu.sources[0] != named)) {
    return std::nullopt;
  }
  return cat(isa::name_of(signature.short_opcode), ' ', spell(named), ", ",
             hexadecimal(static_cast<uint16_t>(constant)));
}

}  // namespace

std::optional<Alu> read_alu(const isa::Instruction& instruction, const Catalog& catalog) {
  using isa::Class;
  const Signature* signature = catalog.find(instruction.opcode);
  if (signature == nullptr || instruction.is_any({Class::dpp, Class::sdwa, Class::dual})) {
    return std::nullopt;
  }
  const isa::Fields fields = isa::fields_of(instruction);
  std::vector<Value> values;
  for (const isa::OperandField& operand : fields.operands) {
    const std::optional<Value> value = read_value(operand);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  if (instruction.opcode != signature->opcode && !lengthen(*signature, values)) return std::nullopt;
  const size_t results = signature->results.size();
  if (values.size() != results + signature->sources.size()) return std::nullopt;
  if (results > 0 && values[0].range.empty()) return std::nullopt;

  Alu alu{.signature = signature};
  if (results > 0) alu.result = values[0];
  if (results > 1) alu.carry = values[1];
  alu.sources.assign(values.begin() + static_cast<std::ptrdiff_t>(results), values.end());
  if (!read_modifiers(fields, alu) || !is_well_typed(alu) || has_ambiguous_constant(alu, fields)) {
    return std::nullopt;
  }
  return alu;
}

std::vector<std::string> spellings_of(const Alu& alu) {
  if (!is_well_typed(alu)) return {};
  const Signature& signature = *alu.signature;
  const auto spell_short = signature.is_vector ? spell_short_vector : spell_short_scalar;
  std::vector<std::string> texts;
  if (std::optional<std::string> text = spell_short(alu)) texts.push_back(std::move(*text));
  if (commutes_exactly(alu)) {
    Alu mirrored = alu;
    mirrored.signature = signature.mirror;
    std::swap(mirrored.sources[0], mirrored.sources[1]);
    if (std::optional<std::string> text = spell_short(mirrored)) texts.push_back(std::move(*text));
  }
  texts.push_back(
      spell(signature.opcode, signature.has_e32 ? "_e64" : "", alu, alu.sources.size()));
  return texts;
}

bool commutes_exactly(const Alu& alu) {
  const auto is_number = [](const Value& value) {
    return value.constant && !std::isnan(std::bit_cast<float>(*value.constant));
  };
  if (alu.signature->mirror == nullptr) return false;
  return !alu.gives(Type::f32) || is_number(alu.sources[0]) || is_number(alu.sources[1]);
}

std::optional<WithConstant> split_constant(const Alu& alu) {
  if (alu.sources.size() < 2) return std::nullopt;
  if (alu.sources[0].constant) return WithConstant{*alu.sources[0].constant, alu.sources[1]};
  if (alu.sources[1].constant) return WithConstant{*alu.sources[1].constant, alu.sources[0]};
  return std::nullopt;
}

}  // namespace wavesim::opt
