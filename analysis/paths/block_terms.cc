#include "analysis/paths/block_terms.h"

#include <algorithm>

#include "isa/selector.h"

namespace wavesim::analysis {
namespace {

using isa::Class;
using isa::Instruction;
using isa::Operand;
using isa::RegisterRange;
using isa::Role;

constexpr Comparison kNotZero = {.orders = Comparison::kLess | Comparison::kGreater};

struct Operations {
  isa::Selector moves{"op=s_mov_b32,s_movk_i32"};
  isa::Selector adds{"op=s_add_u32,s_add_i32,s_addk_i32,s_add_co_u32,s_add_co_i32,s_addk_co_i32"};
  isa::Selector subtracts{"op=s_sub_u32,s_sub_i32,s_sub_co_u32,s_sub_co_i32 has=src0"};
  isa::Selector masks{"op=s_and_b32"};
  isa::Selector shifts{"op=s_lshr_b32 has=src0"};
  isa::Selector extracts{"op=s_bfe_u32 has=src0"};
  isa::Selector tests_set{"op=s_bitcmp1_b32 has=src0"};
  isa::Selector tests_clear{"op=s_bitcmp0_b32 has=src0"};
};

const Operations& operations() {
  static const Operations selectors;
  return selectors;
}

std::optional<Term> value_of(RegisterRange range, const BlockTerms& terms) {
  if (range.empty() || range.first >= isa::reg::kVcc) return std::nullopt;
  if (!terms.written[range.first]) return Term{.source = range.first};
  const auto result = std::ranges::find(terms.results, range.first, &BlockTerms::Result::sgpr);
  return result != terms.results.end() ? std::optional(result->term) : std::nullopt;
}

// The value of the first register that the instruction names as a source; 0 if it moves a constant.
std::optional<Term> source_of(const Instruction& instruction, const BlockTerms& terms) {
  const auto source = std::ranges::find_if(instruction.operands(), [](const Operand& operand) {
    return operand.is_read() && !operand.implicit;
  });
  if (source != instruction.operands().end()) return value_of(source->range(), terms);
  if (instruction.has_constant && operations().moves.matches(instruction)) return Term();
  return std::nullopt;
}

std::optional<Term> field_of(Term term, uint32_t offset, uint32_t width) {
  term.shift += offset % 32;
  term.mask = (term.mask >> offset % 32) & (width < 32 ? (1U << width) - 1 : kAllBits);
  return term.shift < 32 ? std::optional(term) : std::nullopt;
}

std::optional<Term> result_of(const Instruction& instruction, Term term) {
  const Operations& is = operations();
  if (!instruction.has_constant) {
    return is.moves.matches(instruction) ? std::optional(term) : std::nullopt;
  }
  const uint32_t constant = instruction.encoding == isa::Encoding::sopk
                                ? static_cast<int16_t>(instruction.constant)
                                : instruction.constant;
  if (is.shifts.matches(instruction)) return field_of(term, constant, 32);
  if (is.extracts.matches(instruction)) return field_of(term, constant, (constant >> 16U) & 0x7fU);
  if (is.tests_set.matches(instruction) || is.tests_clear.matches(instruction)) {
    return field_of(term, constant, 1);
  }
  if (is.masks.matches(instruction)) {
    term.mask &= constant;
  } else if (term.is_sum() && (is.moves.matches(instruction) || is.adds.matches(instruction))) {
    term.addend += constant;
  } else if (term.is_sum() && is.subtracts.matches(instruction)) {
    term.addend -= constant;
  } else {
    return std::nullopt;
  }
  return term;
}

// When the instruction sets SCC. That of a sum is its carry, which is not followed.
std::optional<TermTest> test_by(const Instruction& instruction, const Term& source,
                                const std::optional<Term>& result, const BlockTerms& terms) {
  if (const std::optional<Comparison> comparison = comparison_made_by(instruction)) {
    return TermTest{source, *comparison};
  }
  if (const std::optional<Comparison> relation = relation_tested_by(instruction.opcode)) {
    const std::optional<Term> other = value_of(instruction.operand(Role::src1), terms);
    if (!other || instruction.operand(Role::src0).empty()) return std::nullopt;
    return TermTest{source, *relation, other};
  }
  if (!result || result->is_sum()) return std::nullopt;
  const bool if_zero = operations().tests_clear.matches(instruction);
  return TermTest{*result, if_zero ? kNotZero.negated() : kNotZero};
}

}  // namespace

BlockTerms terms_of(std::span<const Instruction> block) {
  BlockTerms terms;
  std::optional<TermTest> scc;
  for (const Instruction& instruction : block) {
    const auto source = instruction.is(Class::salu) ? source_of(instruction, terms) : std::nullopt;
    const auto result = source ? result_of(instruction, *source) : std::nullopt;
    const Sgprs written = sgprs_written_by(instruction);
    if (written.all() || instruction.writes({isa::reg::kScc, 1})) {
      scc = source ? test_by(instruction, *source, result, terms) : std::nullopt;
    }
    terms.written |= written;
    keep_only(~written, terms.results);
    if (result && written.count() == 1) {
      terms.results.push_back({instruction.operand(Role::dst).first, *result});
    }
  }
  if (const std::optional<bool> scc_taken = scc_that_takes(block.back()); scc && scc_taken) {
    if (!*scc_taken) scc->comparison = scc->comparison.negated();
    terms.condition = scc;
  }
  return terms;
}

}  // namespace wavesim::analysis
