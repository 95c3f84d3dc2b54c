#include "analysis/alias.h"

#include <algorithm>
#include <optional>
#include <span>

#include "analysis/moved_constant.h"
#include "isa/selector.h"

namespace wavesim::analysis {
namespace {

using isa::Class;
using isa::Index;
using isa::Instruction;
using isa::RegisterRange;
using isa::Role;

// The first of the instructions that always run, in order, just before `at`.
Index start_of_run(const Program& program, Index at) {
  constexpr Index kMaxLookBack = 64;
  const Index limit = std::max(program.routine_of(at).first, at - std::min(at, kMaxLookBack));
  while (at > limit && !program.code[at].is(Class::branched_to) &&
         !program.code[at - 1].is_any({Class::branch, Class::jump, Class::call, Class::end})) {
    --at;
  }
  return at;
}

std::optional<int32_t> constant_in(const Program& program, RegisterRange range, Index user) {
  const Index first = start_of_run(program, user);
  return moved_constant(std::span(program.code).subspan(first, user - first), range);
}

// Whether the SGPRs hold one value from the first of two instructions up to the other.
bool is_unchanged(const Program& program, RegisterRange sgprs, Index one, Index other) {
  const auto [first, last] = std::minmax(one, other);
  return std::none_of(program.code.begin() + first, program.code.begin() + last,
                      [&](const Instruction& between) { return between.writes(sgprs); });
}

// Whether the store finds in the VGPR a copy of what the load found in the SGPR.
bool is_copy(const Program& program, uint16_t vgpr, Index store, uint16_t sgpr, Index load) {
  static const isa::Selector kMove("op=v_mov_b32,v_mov_b64 !dpp !sdwa");
  const Index first = start_of_run(program, store);
  for (Index at = store; at-- > first;) {
    const Instruction& move = program.code[at];
    if (!move.writes({vgpr, 1})) continue;
    const RegisterRange source = move.operand(Role::src0);
    return kMove.matches(move) && !source.empty() &&
           source.first + vgpr - move.operand(Role::dst).first == sgpr &&
           is_unchanged(program, {sgpr, 1}, at, load);
  }
  return false;
}

// How far the store's address lies past the load's base, if that is known.
std::optional<int64_t> offset_from_base(const Program& program, Index load, Index store) {
  const Instruction& writer = program.code[store];
  const RegisterRange base = program.code[load].operand(Role::resource);
  const RegisterRange address = writer.operand(Role::address);
  if (writer.operand(Role::resource).empty()) {
    const bool is_copied = base.count == 2 && address.count == 2 &&
                           is_copy(program, address.first, store, base.first, load) &&
                           is_copy(program, address.first + 1, store, base.first + 1, load);
    return is_copied ? std::optional<int64_t>(writer.immediate) : std::nullopt;
  }
  if (writer.operand(Role::resource) != base || !is_unchanged(program, base, load, store)) {
    return std::nullopt;
  }
  if (writer.is(Class::buffer)) {
    if (!address.empty() || writer.is(Class::sgpr_offset)) return std::nullopt;
    return int64_t{writer.immediate} + writer.constant;
  }
  const std::optional<int32_t> offset = constant_in(program, address, store);
  return offset ? std::optional(int64_t{*offset} + writer.immediate) : std::nullopt;
}

}  // namespace

bool same_address(const Program& program, Index scalar_load, Index store) {
  const Instruction& reader = program.code[scalar_load];
  const Instruction& writer = program.code[store];
  if (scalar_load >= store || scalar_load < start_of_run(program, store) ||
      reader.operand(Role::resource).empty() || !reader.operand(Role::offset).empty() ||
      writer.is_any({Class::scratch, Class::image})) {
    return false;
  }
  const std::optional<int64_t> written = offset_from_base(program, scalar_load, store);
  if (!written) return false;
  // Before gfx8, a scalar offset counts dwords.
  const int64_t unit = program.target.family() <= isa::Family::gfx7 ? 4 : 1;
  const int64_t read = unit * reader.constant + reader.immediate;
  return *written < read + int64_t{4} * reader.operand(Role::dst).count &&
         read < *written + int64_t{4} * writer.operand(Role::data).count;
}

}  // namespace wavesim::analysis
