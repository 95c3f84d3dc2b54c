#include "analysis/paths/comparison.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "isa/selector.h"
#include "support/text.h"

namespace wavesim::analysis {
namespace {

using isa::Class;
using isa::Instruction;
using isa::RegisterRange;
using isa::Role;

constexpr uint32_t kSignBit = 1U << 31U;

// For each s_cmp and s_cmpk on 32-bit integers, when it sets SCC.
std::unordered_map<isa::Opcode, Comparison> list_comparing_opcodes() {
  constexpr auto kRelations = std::to_array<std::pair<std::string_view, uint8_t>>({
      {"lt", Comparison::kLess},
      {"le", Comparison::kLess | Comparison::kEqual},
      {"eq", Comparison::kEqual},
      {"ge", Comparison::kGreater | Comparison::kEqual},
      {"gt", Comparison::kGreater},
      {"lg", Comparison::kLess | Comparison::kGreater},
  });
  std::unordered_map<isa::Opcode, Comparison> opcodes;
  for (const std::string_view stem : {"s_cmp_", "s_cmpk_"}) {
    for (const auto& [relation, orders] : kRelations) {
      for (const bool is_signed : {false, true}) {
        opcodes[isa::find_opcode(cat(stem, relation, is_signed ? "_i32" : "_u32")).value()] = {
            .orders = orders, .is_signed = is_signed};
      }
    }
  }
  return opcodes;
}

}  // namespace

std::optional<Comparison> relation_tested_by(isa::Opcode opcode) {
  static const std::unordered_map<isa::Opcode, Comparison> opcodes = list_comparing_opcodes();
  const auto found = opcodes.find(opcode);
  return found != opcodes.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Comparison> comparison_made_by(const Instruction& instruction) {
  const std::optional<Comparison> relation = relation_tested_by(instruction.opcode);
  if (!relation || !instruction.has_constant) return std::nullopt;
  Comparison comparison = *relation;
  comparison.constant = instruction.constant;
  if (instruction.encoding == isa::Encoding::sopk) {
    comparison.constant = comparison.is_signed ? static_cast<int16_t>(instruction.constant)
                                               : static_cast<uint16_t>(instruction.constant);
  }
  RegisterRange compared = instruction.operand(Role::src0);
  if (compared.empty()) {
    compared = instruction.operand(Role::src1);
    const uint8_t sides = comparison.orders & ~Comparison::kEqual;
    if (sides == Comparison::kLess || sides == Comparison::kGreater) {
      comparison.orders ^= Comparison::kLess | Comparison::kGreater;
    }
  }
  if (compared.empty() || compared.first >= isa::reg::kVcc) return std::nullopt;
  comparison.sgpr = compared.first;
  return comparison;
}

bool Comparison::holds_for(uint32_t value) const {
  const uint32_t bias = is_signed ? kSignBit : 0;
  const auto order = (value ^ bias) <=> (constant ^ bias);
  return (orders & (order < 0 ? kLess : order > 0 ? kGreater : kEqual)) != 0;
}

Comparison Comparison::negated() const {
  Comparison opposite = *this;
  opposite.orders ^= kLess | kEqual | kGreater;
  return opposite;
}

std::optional<bool> scc_that_takes(const Instruction& branch) {
  static const isa::Selector if_set("op=s_cbranch_scc1");
  static const isa::Selector if_clear("op=s_cbranch_scc0");
  if (!if_set.matches(branch) && !if_clear.matches(branch)) return std::nullopt;
  return if_set.matches(branch);
}

std::optional<Comparison> condition_of(std::span<const Instruction> block) {
  const std::optional<bool> scc_taken = scc_that_takes(block.back());
  if (!scc_taken) return std::nullopt;
  const auto setter = std::find_if(block.rbegin(), block.rend(), [](const Instruction& one) {
    return one.writes({isa::reg::kScc, 1}) || one.is_any({Class::unknown, Class::relative});
  });
  if (setter == block.rend()) return std::nullopt;
  const std::optional<Comparison> comparison = comparison_made_by(*setter);
  const auto outdates = [&](const Instruction& one) { return one.writes({comparison->sgpr, 1}); };
  if (!comparison || std::any_of(block.rbegin(), setter, outdates)) return std::nullopt;
  return *scc_taken ? comparison : comparison->negated();
}

// Outcomes change only next to a constant and where numbers wrap, so a few values stand for all.
bool can_hold(const Comparison& comparison, std::span<const Comparison> known) {
  const auto fits = [&](uint32_t value) {
    return comparison.holds_for(value) && std::ranges::all_of(known, [&](const Comparison& other) {
             return other.sgpr != comparison.sgpr || other.holds_for(value);
           });
  };
  const auto fits_near = [&](uint32_t edge) {
    return fits(edge - 1) || fits(edge) || fits(edge + 1);
  };
  return fits_near(0) || fits_near(kSignBit) || fits_near(comparison.constant) ||
         std::ranges::any_of(known, fits_near, &Comparison::constant);
}

}  // namespace wavesim::analysis
