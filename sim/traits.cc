#include "sim/traits.h"

#include <algorithm>
#include <array>
#include <limits>

#include "support/error.h"

namespace wavesim::sim {

Trait TraitTable::add(const Match& match) {
  Match question = match;
  if (!match.overwrites_source) question.operands.clear();
  return add_with_operands(question);
}

Trait TraitTable::add_with_operands(const Match& match) {
  if (const auto known = numbers_.find(match); known != numbers_.end()) return known->second;
  if (questions_.size() > std::numeric_limits<uint8_t>::max()) {
    throw InputError("a machine description may hold 256 distinct selectors at most");
  }
  const auto trait = static_cast<Trait>(questions_.size());
  questions_.push_back({isa::Selector(match.instructions), isa::OperandSelector(match.operands),
                        match.overwrites_source});
  questions_.back().is_by_class = questions_.back().instructions.is_by_class();
  numbers_.emplace(match, trait);
  return trait;
}

std::vector<Trait> TraitTable::settle(const isa::Classes& classes, Traits& settled) const {
  std::vector<Trait> open;
  for (size_t i = 0; i < questions_.size(); ++i) {
    const Question& question = questions_[i];
    if (!question.instructions.admits(classes)) continue;
    if (question.is_by_class && question.operands.empty() && !question.overwrites_source) {
      settled.add(static_cast<Trait>(i));
    } else {
      open.push_back(static_cast<Trait>(i));
    }
  }
  return open;
}

bool TraitTable::holds(Trait trait, const isa::Instruction& instruction) const {
  const Question& question = questions_[static_cast<size_t>(trait)];
  if (!question.is_by_class && !question.instructions.matches(instruction)) return false;
  if (question.operands.empty() && !question.overwrites_source) return true;
  return std::ranges::any_of(instruction.operands(), [&](const isa::Operand& operand) {
    return (question.operands.empty() || question.operands.matches(operand)) &&
           (!question.overwrites_source ||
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
