#include "sim/machines/traits.h"

#include <algorithm>
#include <array>
#include <limits>

#include "support/error.h"

namespace wavesim::sim {

Trait TraitTable::add(const Match& match) {
  Match predicate = match;
  if (!match.overwrites_source) predicate.operands.clear();
  return add_with_operands(predicate);
}

Trait TraitTable::add_with_operands(const Match& match) {
  if (const auto known = numbers_.find(match); known != numbers_.end()) return known->second;
  if (predicates_.size() > std::numeric_limits<uint8_t>::max()) {
    throw InputError("a machine description may hold 256 distinct selectors at most");
  }
  const auto trait = static_cast<Trait>(predicates_.size());
  predicates_.push_back({isa::Selector(match.instructions), isa::OperandSelector(match.operands),
                         match.overwrites_source});
  predicates_.back().is_by_class = predicates_.back().instructions.is_by_class();
  numbers_.emplace(match, trait);
  return trait;
}

std::vector<Trait> TraitTable::settle(const isa::Classes& classes, Traits& settled) const {
  std::vector<Trait> open;
  for (size_t i = 0; i < predicates_.size(); ++i) {
    const Predicate& predicate = predicates_[i];
    if (!predicate.instructions.admits(classes)) continue;
    if (predicate.is_by_class && predicate.operands.empty() && !predicate.overwrites_source) {
      settled.add(static_cast<Trait>(i));
    } else {
      open.push_back(static_cast<Trait>(i));
    }
  }
  return open;
}

bool TraitTable::holds(Trait trait, const isa::Instruction& instruction) const {
  const Predicate& predicate = predicates_[static_cast<size_t>(trait)];
  if (!predicate.is_by_class && !predicate.instructions.matches(instruction)) return false;
  if (predicate.operands.empty() && !predicate.overwrites_source) return true;
  return std::ranges::any_of(instruction.operands(), [&](const isa::Operand& operand) {
    return (predicate.operands.empty() || predicate.operands.matches(operand)) &&
           (!predicate.overwrites_source ||
            (operand.is_write() && instruction.reads(operand.range())));
  });
}

isa::Operand example_of(size_t kind) {
  namespace reg = isa::reg;
  static constexpr std::array<uint16_t, kFiles> kFirstOfFile = {
      reg::kSgpr0, reg::kVcc, reg::kM0, reg::kExec, reg::kScc, reg::kVgpr0, reg::kAgpr0};
  const size_t flags = kind / kFiles / kRoles;
  isa::Operand operand;
  operand.first = kFirstOfFile[kind % kFiles];
  operand.count = 1;
  operand.role = static_cast<isa::Role>(kind / kFiles % kRoles);
  operand.implicit = (flags & 1U) != 0;
  operand.numbered = (flags & 2U) != 0;
  return operand;
}

Pattern::Pattern(const Match& match, TraitTable& traits)
    : trait(traits.add(match)), has_operands(!match.operands.empty()) {
  if (!has_operands) return;
  const isa::OperandSelector selector(match.operands);
  for (size_t kind = 0; kind < kOperandKinds; ++kind) {
    operands[kind] = selector.matches(example_of(kind));
  }
}

}  // namespace wavesim::sim
