// The yes-or-no questions that a machine description asks about instructions and operands.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "isa/instruction.h"
#include "isa/selector.h"
#include "sim/machines/machine.h"
#include "support/enum_set.h"

namespace wavesim::sim {

enum class Trait : uint8_t {};
using Traits = EnumSet<Trait, 4>;

// Gives each distinct question one number, so that it is asked once for each instruction.
class TraitTable {
 public:
  // Asks about the operands only where the match sets a condition on them. Throws InputError.
  Trait add(const Match& match);

  // Also asks whether the instruction has one of the match's operands.
  Trait add_with_operands(const Match& match);

  // Adds the traits that these classes settle, and returns those that they leave open.
  std::vector<Trait> settle(const isa::Classes& classes, Traits& settled) const;
  // For a trait that the instruction's classes leave open.
  bool holds(Trait trait, const isa::Instruction& instruction) const;

 private:
  struct Predicate {
    isa::Selector instructions;
    isa::OperandSelector operands;
    bool overwrites_source = false;
    bool is_by_class = false;  // Of `instructions`.
  };

  std::map<Match, Trait> numbers_;
  std::vector<Predicate> predicates_;
};

// All that an OperandSelector can tell operands apart by, as a small number.
inline constexpr size_t kRoles = static_cast<size_t>(isa::Role::state) + 1;
inline constexpr size_t kFiles = static_cast<size_t>(isa::RegisterFile::agpr) + 1;
inline constexpr size_t kOperandKinds = kRoles * kFiles * 4;
using OperandKinds = std::bitset<kOperandKinds>;

inline size_t kind_of(const isa::Operand& operand) {
  const size_t flags = (operand.implicit ? 1 : 0) + (operand.numbered ? 2 : 0);
  return (flags * kRoles + static_cast<size_t>(operand.role)) * kFiles +
         static_cast<size_t>(operand.file());
}

// An operand of this kind.
isa::Operand example_of(size_t kind);

// A Match, made quick to test.
struct Pattern {
  Trait trait{};
  OperandKinds operands;
  bool has_operands = false;

  Pattern() = default;
  Pattern(const Match& match, TraitTable& traits);
};

}  // namespace wavesim::sim
