#include "hazards/lds_alias.h"

#include <algorithm>
#include <optional>

#include "isa/moved_constant.h"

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
  const Index first = subject.flow.blocks()[subject.flow.block_of(user)].first;
  const Index length = std::min(user - first, kFarthestLook);
  const std::optional<int32_t> address =
      isa::moved_constant(std::span(subject.program.code).subspan(user - length, length), base);
  if (!address) return std::nullopt;
  return int64_t{*address} + subject.instruction(user).immediate;
}

}  // namespace

Alias lds_alias(const Subject& subject, Index load, Index access) {
  static const isa::Selector has_two_offsets("op=ds_*2_b*,ds_*2st64_*,ds_*_2addr_*");
  // M0 is set just above its load, so this is the shorter search.
  const std::optional<int64_t> written = address_in(subject, {isa::reg::kM0, 1}, load);
  const isa::Instruction& accessor = subject.instruction(access);
  if (!written || has_two_offsets.matches(accessor)) return Alias::unknown;
  const std::optional<int64_t> touched =
      address_in(subject, accessor.operand(isa::Role::address), access);
  if (!touched) return Alias::unknown;
  const int64_t distance = *touched - *written;
  if (distance >= 0 && distance < kLeastLoadBytes) return Alias::yes;
  return distance >= kMostLoadBytes || distance <= -kWidestAccessBytes ? Alias::no : Alias::unknown;
}

}  // namespace wavesim::hazards
