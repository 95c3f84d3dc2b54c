#include "analysis/relative_moves.h"

#include <algorithm>
#include <vector>

#include "analysis/scalar_evaluator.h"
#include "isa/selector.h"

namespace wavesim::analysis {
namespace {

using isa::Class;
using isa::Index;
using isa::Instruction;
using isa::kNoIndex;
using isa::Operand;
using isa::Role;

constexpr Index kMaxLookBack = 32;

// Where a straight run of code starts: others may join there, or unknown code has run.
std::vector<bool> find_run_starts(const Program& program) {
  std::vector<bool> starts(program.size() + size_t{1});
  starts[0] = true;
  for (const Label& label : program.labels) starts[label.at] = true;
  for (Index at = 0; at < program.size(); ++at) {
    const Instruction& instruction = program.code[at];
    if (instruction.target != kNoIndex) starts[instruction.target] = true;
    if (instruction.is_any({Class::call, Class::jump, Class::unknown})) starts[at + 1] = true;
  }
  return starts;
}

bool is_scalar_write(const Operand& operand) {
  return operand.is_write() && !operand.range().is_vector();
}

// Returns false if the registers stay unknown.
bool resolve(Instruction& move, const exec::Scalar& m0) {
  static const isa::Selector indexes_source("op=?_movrels_*,v_movrelsd_b32");
  static const isa::Selector indexes_result("op=?_movreld_*,v_movrelsd_b32");
  const bool by_source = indexes_source.matches(move);
  const bool by_result = indexes_result.matches(move);
  // LLVM lists an indexed destination among the sources.
  if (by_result) move.operands()[0].role = Role::dst;
  if (!m0.is_known() || (!by_source && !by_result)) return false;
  for (Operand& operand : move.operands()) {
    if (operand.implicit || !(operand.is_write() ? by_result : by_source)) continue;
    const uint64_t end = operand.range().is_vector() ? isa::reg::kAgpr0 : isa::reg::kVcc;
    if (operand.range().end() + m0.bits > end) return false;
    operand.first = static_cast<uint16_t>(operand.first + m0.bits);
  }
  return true;
}

}  // namespace

void resolve_relative_moves(Program& program) {
  std::vector<bool> run_starts;
  ScalarEvaluator evaluator(program);
  for (Index at = 0; at < program.size(); ++at) {
    if (!program.code[at].is(Class::relative)) continue;
    if (run_starts.empty()) run_starts = find_run_starts(program);
    Index first = at;
    while (!run_starts[first] && at - first < kMaxLookBack) --first;
    evaluator.reset();
    for (Index above = first; above < at; ++above) {
      if (std::ranges::any_of(program.code[above].operands(), is_scalar_write)) {
        evaluator.execute(above);
      }
    }
    if (!resolve(program.code[at], evaluator.read(isa::reg::kM0))) {
      program.gaps.push_back({at, "relative indexing hides which registers are used"});
    }
  }
}

}  // namespace wavesim::analysis
