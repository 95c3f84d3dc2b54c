// Values that may be partly unknown.
#pragma once

#include <array>
#include <cstdint>

namespace wavesim::exec {

inline constexpr int kMaxLanes = 64;

using LaneMask = uint64_t;
using Lanes = std::array<uint32_t, kMaxLanes>;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}
constexpr bool has_bit(uint64_t bits, unsigned bit) { return ((bits >> bit) & 1) != 0; }

// A value number: a hash of the operation that made an unknown value and of its inputs. Values with
// one number are equal, in any wave. Each dword has its own 32 bits of it, so that moves keep it.
using ValueId = uint64_t;

constexpr ValueId combine(ValueId seed, uint64_t input) {
  const uint64_t mixed = ((seed << 23 | seed >> 41) ^ input ^ 0x2545f491) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 ^ mixed >> 32;
}

// The register, in isa::reg's numbering, whose never-set contents an unknown value comes from.
using Origin = uint16_t;
inline constexpr Origin kNoOrigin = 0xffff;

// One or two dwords, or a lane mask. Bits above its width are known to be zero.
struct Scalar {
  uint64_t bits = 0;  // Zero where unknown.
  uint64_t known = ~uint64_t{0};
  ValueId id = 0;  // Of the unknown bits.
  Origin unset = kNoOrigin;

  static constexpr Scalar of(uint64_t value) { return {value}; }
  static constexpr Scalar unknown(ValueId number, unsigned width = 64, Origin origin = kNoOrigin) {
    return {0, ~low_bits(width), number, origin};
  }

  constexpr bool is_known() const { return known == ~uint64_t{0}; }
  constexpr uint64_t maybe_ones() const { return bits | ~known; }

  // What it contributes to the number of a value computed from it.
  constexpr ValueId identity() const {
    const uint64_t unknown_dwords = (static_cast<uint32_t>(~known) != 0 ? low_bits(32) : 0) |
                                    (~known >> 32 != 0 ? ~low_bits(32) : 0);
    return is_known() ? bits : combine(combine(id & unknown_dwords, known), bits);
  }

  constexpr Scalar dword(int index) const {
    const int shift = 32 * index;
    const uint64_t part = known >> shift | ~low_bits(32);
    return {(bits >> shift) & low_bits(32), part, (id >> shift) & low_bits(32),
            ~part != 0 ? unset : kNoOrigin};
  }
  static constexpr Scalar join(const Scalar& low, const Scalar& high) {
    return {low.bits | high.bits << 32, (low.known & low_bits(32)) | high.known << 32,
            (low.id & low_bits(32)) | high.id << 32,
            low.unset != kNoOrigin ? low.unset : high.unset};
  }
};

// One VGPR. Each byte of a lane is known or not, because 16-bit and 8-bit results often share a
// register with bytes that were never set. What `lanes` holds in an unknown byte means nothing.
struct Vector {
  alignas(32) Lanes lanes;
  std::array<LaneMask, 4> known_bytes;  // [b]: the lanes whose byte b is known.
  std::array<LaneMask, 4>
      unset_bytes;  // Those whose byte b is unknown because `unset` was not set.
  ValueId id;       // Of the unknown bytes of all lanes together.
  Origin unset;

  // The lanes in which all of these bytes are known.
  constexpr LaneMask known(int first_byte = 0, int count = 4) const {
    LaneMask mask = kAllLanes;
    for (int byte = first_byte; byte < first_byte + count; ++byte) mask &= known_bytes[byte];
    return mask;
  }

  // The lanes in which any of these bytes comes from a register that was never set.
  constexpr LaneMask unset_lanes(int first_byte = 0, int count = 4) const {
    LaneMask mask = 0;
    for (int byte = first_byte; byte < first_byte + count; ++byte) mask |= unset_bytes[byte];
    return mask;
  }

  // Makes these lanes known, and the others unknown.
  constexpr void set_known(LaneMask mask, ValueId number = 0) {
    known_bytes = {mask, mask, mask, mask};
    unset_bytes = {};
    id = number;
    unset = kNoOrigin;
  }

  Scalar lane(int index) const;
  void set_lane(int index, const Scalar& value);
  void fill(const Scalar& value);
  ValueId identity() const;

  // Copies the bytes of `source` that `bytes` has a bit for, in the lanes of `exec`. Where a bit of
  // `exec` is unknown, a byte stays known only if old and new agree.
  void write(const Vector& source, const Scalar& exec, unsigned bytes = 0b1111);
};

}  // namespace wavesim::exec
