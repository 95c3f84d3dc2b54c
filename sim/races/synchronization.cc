#include "sim/races/synchronization.h"

#include <algorithm>
#include <span>
#include <vector>

#include "isa/selector.h"
#include "sim/races/fault.h"

namespace wavesim::races {
namespace {

using isa::Class;
using isa::Index;
using isa::Instruction;
using isa::RegisterRange;
using isa::Role;
using Instructions = std::span<const Instruction>;

constexpr Index kReach = 32;

Instructions following(const Program& program, Index at) {
  return Instructions(program.code).subspan(at + 1, std::min(kReach, program.size() - at - 1));
}

// Whether a branch or a write of EXEC soon depends on what the instruction returns.
bool steers(const Program& program, Index at) {
  std::vector<RegisterRange> derived = {program.code[at].operand(Role::dst)};
  for (const Instruction& next : following(program, at)) {
    if (std::ranges::none_of(derived, [&](RegisterRange range) { return next.reads(range); })) {
      continue;
    }
    if (next.is(Class::conditional) || next.writes({isa::reg::kExec, 2})) return true;
    for (const isa::Operand& operand : next.operands()) {
      if (operand.is_write()) derived.push_back(operand.range());
    }
  }
  return false;
}

// The body of the short loop around the instruction, or nothing.
Instructions loop_around(const Program& program, Index at) {
  for (const Instruction& next : following(program, at)) {
    if (!next.is(Class::branch) || next.target > at || at - next.target > kReach) continue;
    return {&program.code[next.target], &next + 1};
  }
  return {};
}

// Whether the loop changes the registers, other than by copying something that it leaves alone.
bool varies(Instructions loop, RegisterRange registers) {
  static const isa::Selector kMove("op=v_mov_b32,v_mov_b64 !dpp");
  const auto is_written = [loop](RegisterRange range) {
    return std::ranges::any_of(loop, [range](const Instruction& one) { return one.writes(range); });
  };
  return std::ranges::any_of(loop, [&](const Instruction& one) {
    return one.writes(registers) && (!kMove.matches(one) || is_written(one.operand(Role::src0)));
  });
}

Synchronization repeated_at(const Program& program, Index at) {
  const Instruction& access = program.code[at];
  const Instructions loop = loop_around(program, at);
  const auto does_other_work = [](const Instruction& one) {
    return one.is_any({Class::barrier, Class::store});
  };
  if (loop.empty() || std::ranges::any_of(loop, does_other_work) ||
      varies(loop, access.operand(Role::address)) || !steers(program, at)) {
    return Synchronization::none;
  }
  return access.is(Class::atomic) ? Synchronization::retry : Synchronization::spin;
}

}  // namespace

Synchronization synchronization_at(const Program& program, Index at) {
  const Instruction& access = program.code[at];
  if (!access.is(Class::returns)) return Synchronization::none;
  if (const Synchronization own = repeated_at(program, at); own != Synchronization::none) {
    return own;
  }
  // Compilers peel the first trip off such loops.
  const Instructions next = following(program, at);
  const auto again = std::ranges::find_if(next, [](const Instruction& one) {
    return accesses_lds(one) || one.is_any({Class::flat, Class::barrier});
  });
  if (again != next.end() && again->is(Class::returns) && again->immediate == access.immediate &&
      (again->is(Class::atomic) || (again->opcode == access.opcode && steers(program, at)))) {
    const Synchronization later = repeated_at(program, at + 1 + (again - next.begin()));
    if (later != Synchronization::none) return later;
  }
  return access.is(Class::atomic) && steers(program, at) ? Synchronization::ticket
                                                         : Synchronization::none;
}

}  // namespace wavesim::races
