// What the branches taken so far say about unknown scalars, so that a path which has assumed
// `n < 2` does not go on to assume `n - 1 > 5`.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "exec/wave.h"
#include "isa/instruction.h"

namespace wavesim::races {

// Of some value with a constant.
struct Comparison {
  static constexpr uint8_t kLess = 1;
  static constexpr uint8_t kEqual = 2;
  static constexpr uint8_t kGreater = 4;

  uint8_t orders = 0;  // How the value may stand to the constant.
  bool is_signed = false;
  uint32_t constant = 0;

  bool holds_for(uint32_t value) const {
    const uint32_t bias = is_signed ? 1U << 31U : 0;
    const uint8_t order = value == constant                    ? kEqual
                          : (value ^ bias) < (constant ^ bias) ? kLess
                                                               : kGreater;
    return (orders & order) != 0;
  }
  Comparison negated() const {
    return {static_cast<uint8_t>(orders ^ (kLess | kEqual | kGreater)), is_signed, constant};
  }
};

// A `condition` is one unknown bit, as exec::BranchCondition::taken() gives it.
class PathConstraints {
 public:
  // The unknown values in these registers are inputs: none of them depends on another.
  void add_inputs(const exec::ScalarState& state, isa::RegisterRange registers);

  // Around each scalar ALU instruction.
  void before(const isa::Instruction& instruction, const exec::ScalarState& state);
  void after(const isa::Instruction& instruction, const exec::ScalarState& state);

  std::optional<bool> implied(const exec::Scalar& condition) const;
  void assume(const exec::Scalar& condition, bool holds);

  // Whether it compares an input with a constant. Any set of such conditions that implied() lets
  // through is met by some launch.
  bool is_exact(const exec::Scalar& condition) const;

 private:
  // An unknown value plus a constant. A base of 0 stands for no unknown value.
  struct Term {
    exec::ValueId base = 0;
    uint32_t offset = 0;
  };
  struct Constraint {
    Term term;
    Comparison comparison;

    bool holds_for(uint32_t base) const { return comparison.holds_for(base + term.offset); }
  };

  Term term_of(const exec::Scalar& value) const;
  static Constraint compare(Term left, Term right, Comparison relation);
  std::optional<Constraint> constraint_of(const exec::Scalar& condition, bool holds) const;
  bool can_hold(const Constraint& constraint) const;

  std::unordered_set<exec::ValueId> inputs_;
  std::unordered_map<exec::ValueId, Term> sums_;
  std::unordered_map<uint32_t, Constraint> comparisons_;  // By the number of the condition.
  std::unordered_map<exec::ValueId, std::vector<Constraint>> assumed_;  // By base.

  // What the instruction under way computes.
  std::optional<Term> sum_;
  std::optional<Constraint> comparison_;
};

}  // namespace wavesim::races
