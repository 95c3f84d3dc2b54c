#include "exec/alu/dpp.h"

namespace wavesim::exec {
namespace {

using enum isa::ModifierKind;

constexpr int kNoLane = -1;

// The lane that `lane` reads, given the modifier's value. A row has 16 lanes.
using Pattern = int (*)(int lane, int value);

int in_row(int lane, int position) {
  return position >= 0 && position < 16 ? (lane & ~15) + position : kNoLane;
}

constexpr std::pair<isa::ModifierKind, Pattern> kPatterns[] = {
    {quad_perm, [](int lane, int list) { return (lane & ~3) + ((list >> (2 * (lane & 3))) & 3); }},
    {dpp8, [](int lane, int list) { return (lane & ~7) + ((list >> (3 * (lane & 7))) & 7); }},
    {row_shl, [](int lane, int n) { return in_row(lane, (lane & 15) + n); }},
    {row_shr, [](int lane, int n) { return in_row(lane, (lane & 15) - n); }},
    {row_ror, [](int lane, int n) { return in_row(lane, (lane - n) & 15); }},
    {row_share, in_row},
    {row_newbcast, in_row},
    {row_xmask, [](int lane, int n) { return lane ^ (n & 15); }},
    {row_mirror, [](int lane, int) { return lane ^ 15; }},
    {row_half_mirror, [](int lane, int) { return lane ^ 7; }},
    {row_bcast, [](int lane, int last) { return (lane & (last == 15 ? ~15 : ~31)) - 1; }},
    {wave_shl, [](int lane, int) { return lane < 63 ? lane + 1 : kNoLane; }},
    {wave_shr, [](int lane, int) { return lane - 1; }},
    {wave_rol, [](int lane, int) { return (lane + 1) & 63; }},
    {wave_ror, [](int lane, int) { return (lane - 1) & 63; }},
};

}  // namespace

std::optional<LanePermutation> LanePermutation::of_dpp(const isa::Fields& fields) {
  for (const auto& [kind, pattern] : kPatterns) {
    if (!fields.has(kind)) continue;
    // Both bound_ctrl:0 and bound_ctrl:1 set the bit.
    LanePermutation permutation{.has_source = 0,
                                .enabled = 0,
                                .fetches_inactive = fields.value_of(fi) != 0,
                                .reads_zero = kind == dpp8 || fields.has(bound_ctrl)};
    const auto value = static_cast<int>(fields.value_of(kind) & 0xffffff);
    const int64_t rows = fields.value_of(row_mask, 15);
    const int64_t banks = fields.value_of(bank_mask, 15);
    for (int lane = 0; lane < kMaxLanes; ++lane) {
      const LaneMask bit = LaneMask{1} << lane;
      const int source = pattern(lane, value);
      permutation.from[lane] = static_cast<uint8_t>(source != kNoLane ? source : lane);
      if (source != kNoLane) permutation.has_source |= bit;
      if (has_bit(rows, lane / 16) && has_bit(banks, lane / 4 % 4)) permutation.enabled |= bit;
    }
    return permutation;
  }
  return std::nullopt;
}

LaneMask LanePermutation::with_source_in(LaneMask lanes) const {
  if (fetches_inactive || lanes == kAllLanes) return has_source;
  LaneMask found = 0;
  for (int lane = 0; lane < kMaxLanes; ++lane) found |= ((lanes >> from[lane]) & 1) << lane;
  return found & has_source;
}

Vector LanePermutation::apply(const Vector& source, const Scalar& exec) const {
  Vector result = source.permuted(from);
  const LaneMask fetched = with_source_in(exec.bits);
  if (fetched == kAllLanes) return result;
  const LaneMask zeros = ~(exec.is_known() ? fetched : with_source_in(exec.maybe_ones()));
  for (int lane = 0; lane < kMaxLanes; ++lane) {
    if (has_bit(zeros, lane)) result.lanes[lane] = 0;
  }
  for (LaneMask& known : result.known_bytes) known = (known & fetched) | zeros;
  for (LaneMask& unset : result.unset_bytes) unset &= fetched;
  if (!exec.is_known()) result.id = combine(source.identity(), combine(result.id, exec.identity()));
  return result;
}

Scalar LanePermutation::written(const Scalar& exec) const {
  const LaneMask surely =
      exec.bits & enabled & (reads_zero ? kAllLanes : with_source_in(exec.bits));
  if (exec.is_known()) return Scalar::of(surely);
  const LaneMask possibly =
      exec.maybe_ones() & enabled & (reads_zero ? kAllLanes : with_source_in(exec.maybe_ones()));
  return {surely, ~(possibly ^ surely), combine(exec.identity(), possibly), exec.unset};
}

}  // namespace wavesim::exec
