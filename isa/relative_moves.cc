#include "isa/relative_moves.h"

#include <algorithm>
#include <optional>

#include "isa/selector.h"

namespace wavesim::isa {
namespace {

// The constant in M0, if a move a little above sets it and no label or call comes between.
std::optional<int> constant_m0(const Program& program, Index user) {
  constexpr Index kFarthestLook = 32;
  static const Selector moves_constant("op=s_mov_b32,s_movk_i32 !has=src0");
  const auto next_label = std::ranges::upper_bound(program.labels, user, {}, &Label::at);
  const Index first = next_label == program.labels.begin() ? 0 : (next_label - 1)->at;
  for (Index at = user; at > first && user - at < kFarthestLook;) {
    const Instruction& instruction = program.code[--at];
    if (instruction.is_any({Class::call, Class::unknown})) break;
    if (!instruction.writes({reg::kM0, 1})) continue;
    if (!instruction.has_constant || !moves_constant.matches(instruction)) break;
    return instruction.constant;
  }
  return std::nullopt;
}

// Returns false if the registers stay unknown.
bool resolve(Instruction& move, std::optional<int> m0) {
  static const Selector indexes_source("op=?_movrels_*,v_movrelsd_b32");
  static const Selector indexes_result("op=?_movreld_*,v_movrelsd_b32");
  const bool by_source = indexes_source.matches(move);
  const bool by_result = indexes_result.matches(move);
  // LLVM lists an indexed destination among the sources.
  if (by_result) move.operands()[0].role = Role::dst;
  if (!m0 || (!by_source && !by_result)) return false;
  for (Operand& operand : move.operands()) {
    if (operand.implicit || !(operand.is_write() ? by_result : by_source)) continue;
    const int end = operand.range().is_vector() ? reg::kAgpr0 : reg::kVcc;
    if (*m0 < 0 || *m0 > end - operand.range().end()) return false;
    operand.first = static_cast<uint16_t>(operand.first + *m0);
  }
  return true;
}

}  // namespace

void resolve_relative_moves(Program& program) {
  for (Index at = 0; at < program.size(); ++at) {
    if (program.code[at].is(Class::relative) &&
        !resolve(program.code[at], constant_m0(program, at))) {
      program.gaps.push_back({at, "relative indexing hides which registers are used"});
    }
  }
}

}  // namespace wavesim::isa
