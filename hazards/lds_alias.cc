#include "hazards/lds_alias.h"

#include <optional>

namespace wavesim::hazards {
namespace {

using isa::Index;

// 64 lanes write from one to four dwords each.
constexpr int64_t kLeastLoadBytes = 256;
constexpr int64_t kMostLoadBytes = 1024;
constexpr int64_t kWidestAccessBytes = 16;

// The constant that a move in the same block last put in the register, plus the instruction's
// offset.
std::optional<int64_t> address_in(const Subject& subject, isa::RegisterRange base, Index user) {
  constexpr Index kFarthestLook = 64;
  static const isa::Selector moves_constant("op=s_mov_b32,s_movk_i32,v_mov_b32 !has=src0");
  const Index first = subject.flow.blocks()[subject.flow.block_of(user)].first;
  for (Index at = user; at > first && user - at < kFarthestLook;) {
    const isa::Instruction& instruction = subject.instruction(--at);
    if (!instruction.writes(base)) continue;
    if (!instruction.has_constant || !moves_constant.matches(instruction)) break;
    return int64_t{instruction.constant} + subject.instruction(user).immediate;
  }
  return std::nullopt;
}

}  // namespace

Alias lds_alias(const Subject& subject, Index load, Index access) {
  static const isa::Selector has_two_offsets("op=ds_*2_b*,ds_*2st64_*,ds_*_2addr_*");
  const isa::Instruction& accessor = subject.instruction(access);
  const std::optional<int64_t> touched =
      address_in(subject, accessor.operand(isa::Role::address), access);
  if (!touched || has_two_offsets.matches(accessor)) return Alias::unknown;
  const std::optional<int64_t> written = address_in(subject, {isa::reg::kM0, 1}, load);
  if (!written) return Alias::unknown;
  const int64_t distance = *touched - *written;
  if (distance >= 0 && distance < kLeastLoadBytes) return Alias::yes;
  return distance >= kMostLoadBytes || distance <= -kWidestAccessBytes ? Alias::no : Alias::unknown;
}

}  // namespace wavesim::hazards
