#include "analysis/paths/slices.h"

#include <algorithm>

#include "isa/selector.h"

namespace wavesim::analysis {
namespace {

using exec::Scalar;
using isa::Index;
using isa::Instruction;

constexpr isa::RegisterRange kScc = {isa::reg::kScc, 1};
constexpr size_t kMaxSteps = 64;

// What programs step counters with, and set and test flags with.
bool is_followed(const Instruction& instruction) {
  static const isa::Selector kLogic(
      "op=s_and_b32,s_or_b32,s_xor_b32,s_lshr_b32,s_bfe_u32,s_bitcmp?_b32");
  return instruction.is(isa::Class::salu) &&
         (is_sum(instruction) || kLogic.matches(instruction) || is_integer_compare(instruction));
}

// None if some register that it reads has no slice.
std::optional<std::vector<Slice>> operands_of(const Instruction& instruction,
                                              const BlockSlices& before) {
  if (!is_followed(instruction)) return std::nullopt;
  std::vector<Slice> slices;
  for (const isa::Operand& operand : instruction.operands()) {
    if (operand.is_write()) continue;
    if (operand.first >= isa::reg::kVcc) return std::nullopt;
    const auto known = std::ranges::find(before.results, operand.first, &Slice::sgpr);
    if (known == before.results.end() && before.written[operand.first]) return std::nullopt;
    slices.push_back(known != before.results.end() ? *known : Slice{operand.first, operand.first});
  }
  return slices;
}

std::optional<Slice> extend(const std::vector<Slice>& operands, Index at, uint16_t result,
                            bool adds) {
  Slice slice = operands.empty() ? Slice() : operands[0];
  if (operands.size() > 1 || slice.steps.size() == kMaxSteps) return std::nullopt;
  slice.sgpr = result;
  slice.steps.push_back(at);
  slice.is_sum &= adds;
  return slice;
}

}  // namespace

Scalar Slice::evaluate(const Scalar& input, ScalarEvaluator& evaluator) const {
  if (source) evaluator.write(*source, input);
  for (const Index at : steps) evaluator.execute(at);
  return evaluator.read(sgpr);
}

uint32_t Slice::demanded_bits(ScalarEvaluator& evaluator) const {
  if (!source) return 0;
  if (is_sum) return ~0U;
  const uint64_t of_zero = evaluate(Scalar::of(0), evaluator).bits;
  uint32_t demanded = 0;
  for (uint32_t bit = 1; bit != 0; bit <<= 1) {
    if (evaluate(Scalar::of(bit), evaluator).bits != of_zero) demanded |= bit;
  }
  return demanded;
}

BlockSlices slice_block(const Program& program, const Block& block) {
  BlockSlices slices;
  for (Index at = block.first; at < block.end; ++at) {
    const Instruction& instruction = program.code[at];
    const std::optional<std::vector<Slice>> operands = operands_of(instruction, slices);
    const Sgprs written = sgprs_written_by(instruction);
    if (written.all() || instruction.writes(kScc)) {
      slices.condition.reset();
      if (operands) slices.condition = {at, *operands, extend(*operands, at, kScc.first, false)};
    }
    if (written.none()) continue;
    slices.written |= written;
    keep_only(~written, slices.results);
    if (!operands) continue;
    const uint16_t result = instruction.operand(isa::Role::dst).first;
    if (std::optional<Slice> slice = extend(*operands, at, result, is_sum(instruction))) {
      slices.results.push_back(std::move(*slice));
    }
  }
  if (!branches_on_scc(program, block)) slices.condition.reset();
  return slices;
}

bool is_sum(const Instruction& instruction) {
  static const isa::Selector kSums(
      "op=s_mov_b32,s_movk_i32,s_add_u32,s_add_i32,s_add_co_?32,s_addk_* | "
      "op=s_sub_u32,s_sub_i32,s_sub_co_?32 has=src0");
  return kSums.matches(instruction);
}

bool is_integer_compare(const Instruction& instruction) {
  static const isa::Selector kCompares("op=s_cmp_??_i32,s_cmp_??_u32,s_cmpk_*");
  return kCompares.matches(instruction);
}

bool branches_on_scc(const Program& program, const Block& block) {
  const Instruction& last = program.code[block.last()];
  return last.is(isa::Class::conditional) && last.reads(kScc) && last.target != block.end;
}

}  // namespace wavesim::analysis
