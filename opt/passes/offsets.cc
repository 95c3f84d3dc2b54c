// Moves a constant that is added to an address into the offset of each access that uses it.
#include <algorithm>
#include <limits>
#include <utility>

#include "opt/folding.h"
#include "opt/known_values.h"
#include "opt/passes.h"

namespace wavesim::opt {
namespace {

using enum Operation;
using isa::RegisterRange;

// sum = base + displacement, in 32 or 64 bits.
struct Sum {
  std::vector<Index> steps;
  std::vector<Index> readers;
  RegisterRange sum;
  RegisterRange base;
  int64_t displacement = 0;
};

std::optional<Sum> narrow_sum(const Region& region, Index at, const Alu& alu) {
  const std::optional<WithConstant> parts = split_constant(alu);
  const bool subtracts = (alu.is(subtract) && alu.sources[1].constant) ||
                         (alu.is(subtract_reversed) && alu.sources[0].constant);
  if (!parts || !parts->other.is_vgpr() || !(alu.is(add) || subtracts)) return std::nullopt;
  const std::optional<std::vector<Index>> readers = readers_that_can_absorb(region, at, alu);
  if (!readers) return std::nullopt;
  const int64_t amount = static_cast<int32_t>(parts->constant);
  return Sum{{at}, *readers, alu.result.range, parts->other.range, subtracts ? -amount : amount};
}

// v_lshl_add_u64 with no shift.
std::optional<Sum> wide_sum(const Region& region, Index at, const Alu& alu) {
  if (!alu.is(shift_left_add) || !alu.gives(Type::bits64) || !alu.sources[0].is_vgpr() ||
      alu.sources[1].constant != 0U || !alu.sources[2].constant) {
    return std::nullopt;
  }
  const std::optional<std::vector<Index>> readers = readers_that_can_absorb(region, at, alu);
  if (!readers) return std::nullopt;
  return Sum{{at},
             *readers,
             alu.result.range,
             alu.sources[0].range,
             static_cast<int32_t>(*alu.sources[2].constant)};
}

// The add with carry that finishes the 64-bit sum which `low` starts, and alone reads its carry.
std::optional<Index> upper_half(const Region& region, Index at, const Alu& low) {
  const bool is_vector = low.signature->is_vector;
  const bool has_carry = is_vector ? is_general(low.carry.range)
                                   : low.signature == region.target_info().alus().find("s_add_u32");
  if (!has_carry) return std::nullopt;
  const RegisterRange carry = is_vector ? low.carry.range : RegisterRange{isa::reg::kScc, 1};
  const std::optional<std::vector<Index>> readers = region.readers_of(carry, at);
  if (!readers || readers->size() != 1) return std::nullopt;
  const std::optional<Alu> high = region.alu(readers->front());
  if (!high || !high->is(add_with_carry) || high->signature->is_vector != is_vector ||
      (is_vector && high->sources[2].range != carry)) {
    return std::nullopt;
  }
  return readers->front();
}

std::optional<Sum> carried_sum(const Region& region, Index at, const Alu& low) {
  const std::optional<WithConstant> low_parts = low.is(add) ? split_constant(low) : std::nullopt;
  const std::optional<Index> next = low_parts ? upper_half(region, at, low) : std::nullopt;
  if (!next) return std::nullopt;
  const Alu high = *region.alu(*next);
  const std::optional<WithConstant> high_parts = split_constant(high);
  const RegisterRange sum = {low.result.range.first, 2};
  const RegisterRange base = {low_parts->other.range.first, 2};
  if (!high_parts || low_parts->other.constant || high_parts->other.constant ||
      high.result.range.first != sum.first + 1 || high_parts->other.range.first != base.first + 1 ||
      !is_general(sum) || !is_general(base) || base.file() != sum.file()) {
    return std::nullopt;
  }
  const std::optional<std::vector<Index>> readers = region.readers_of(low.result.range, at);
  if (!readers || readers->empty() || readers != region.readers_of(high.result.range, *next) ||
      !region.writes_are_dead(*next, high.result.range) || region.is_written(base, at, *next) ||
      region.is_written(base, *next, readers->back())) {
    return std::nullopt;
  }
  const uint64_t bits = uint64_t{high_parts->constant} << 32U | low_parts->constant;
  if (!std::in_range<int32_t>(static_cast<int64_t>(bits))) return std::nullopt;
  return Sum{{at, *next}, *readers, sum, base, static_cast<int64_t>(bits)};
}

// The operand of `access` to which the hardware adds the offset, if that is `sum`.
Value* summand_of(Access& access, const Sum& sum) {
  const Path path = access.shape.path;
  const bool is_buffer = path == Path::buffer || path == Path::typed_buffer;
  const bool adds_address =
      path == Path::lds || path == Path::global || (is_buffer && access.addressing == " offen");
  // A scalar load drops the low two bits of its base and of its offset separately.
  const bool adds_base =
      (path == Path::scalar && sum.displacement % 4 == 0) || path == Path::global;
  if (adds_address && access.address.range == sum.sum) return &access.address;
  return adds_base && access.base.range == sum.sum ? &access.base : nullptr;
}

// A 32-bit add wraps around. From gfx7 on so does an LDS address, but no other.
bool may_wrap(const Region& region, const Sum& sum, Path path) {
  if (sum.sum.count == 2) return false;
  if (path == Path::lds && region.target().family() != isa::Family::gfx6) return false;
  const int64_t highest = upper_bound(region, sum.steps[0], Value::of(sum.base)) + sum.displacement;
  return sum.displacement < 0 || highest > std::numeric_limits<int32_t>::max();
}

Encoded absorb(const Region& region, Index at, const Sum& sum) {
  std::optional<Access> access = region.access(at);
  Value* summand = access ? summand_of(*access, sum) : nullptr;
  if (summand == nullptr) return {};
  for (const Value* source : access->sources()) {
    if (source != summand && source->range.overlaps(sum.sum)) return {};
  }
  if (may_wrap(region, sum, access->shape.path)) {
    return {"", "the add may wrap around, and the offset would not"};
  }
  summand->range = sum.base;
  access->offset += sum.displacement;
  if (access->shape.stride != 0) access->second_offset += sum.displacement;
  return region.encode(*access);
}

void fold(Region& region, const Sum& sum) {
  std::vector<Change> changes;
  changes.reserve(sum.steps.size() + sum.readers.size());
  for (const Index step : sum.steps) changes.push_back({step});
  for (const Index reader : sum.readers) {
    Encoded encoded = absorb(region, reader, sum);
    if (!encoded) {
      if (!encoded.fault.empty()) region.note_near_miss(sum.steps[0], reader, encoded.fault);
      return;
    }
    changes.push_back({reader, std::move(encoded.text)});
  }
  region.propose("offset", std::move(changes));
}

}  // namespace

void fold_offsets(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> alu = region.alu(at);
    if (!alu) continue;
    for (const auto find_sum : {narrow_sum, wide_sum, carried_sum}) {
      if (const std::optional<Sum> sum = find_sum(region, at, *alu)) {
        fold(region, *sum);
        break;
      }
    }
  }
}

}  // namespace wavesim::opt
