#include "analysis/relative_moves.h"

#include <optional>
#include <vector>

#include "analysis/moved_constant.h"
#include "isa/selector.h"

namespace wavesim::analysis {
namespace {

using isa::Class;
using isa::Index;
using isa::Instruction;
using isa::kNoIndex;
using isa::Operand;
using isa::Role;

constexpr Index kFarthestLook = 32;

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

// Returns false if the registers stay unknown.
bool resolve(Instruction& move, std::optional<int> m0) {
  static const isa::Selector indexes_source("op=?_movrels_*,v_movrelsd_b32");
  static const isa::Selector indexes_result("op=?_movreld_*,v_movrelsd_b32");
  const bool by_source = indexes_source.matches(move);
  const bool by_result = indexes_result.matches(move);
  // LLVM lists an indexed destination among the sources.
  if (by_result) move.operands()[0].role = Role::dst;
  if (!m0 || (!by_source && !by_result)) return false;
  for (Operand& operand : move.operands()) {
    if (operand.implicit || !(operand.is_write() ? by_result : by_source)) continue;
    const int end = operand.range().is_vector() ? isa::reg::kAgpr0 : isa::reg::kVcc;
    if (*m0 < 0 || *m0 > end - operand.range().end()) return false;
    operand.first = static_cast<uint16_t>(operand.first + *m0);
  }
  return true;
}

}  // namespace

void resolve_relative_moves(Program& program) {
  std::vector<bool> run_starts;
  for (Index at = 0; at < program.size(); ++at) {
    if (!program.code[at].is(Class::relative)) continue;
    if (run_starts.empty()) run_starts = find_run_starts(program);
    Index first = at;
    while (!run_starts[first] && at - first < kFarthestLook) --first;
    const auto above = std::span(program.code).subspan(first, at - first);
    if (!resolve(program.code[at], moved_constant(above, {isa::reg::kM0, 1}))) {
      program.gaps.push_back({at, "relative indexing hides which registers are used"});
    }
  }
}

}  // namespace wavesim::analysis
