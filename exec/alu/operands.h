// Where an operation's sources come from and where its result goes, with their modifiers.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "exec/alu.h"
#include "exec/constants.h"
#include "exec/wave.h"
#include "isa/fields.h"

namespace wavesim::exec {

// Rearranges the bytes of a dword, as op_sel and SDWA do.
class ByteSelect {
 public:
  ByteSelect() = default;

  // Moves `count` bytes from byte `from` to byte `to`. Those below them become zero, and those
  // above zero or copies of the sign.
  static ByteSelect move(int from, int to, int count, bool sign_extends = false);
  static ByteSelect halves(bool low_takes_high, bool high_takes_high);

  ByteSelect then(const ByteSelect& next) const;

  bool is_identity() const {
    return std::bit_cast<uint32_t>(from_) == std::bit_cast<uint32_t>(ByteSelect().from_);
  }
  Scalar apply(const Scalar& value) const;
  void apply(Vector& vector) const;

 private:
  static constexpr uint8_t kZero = 4;
  static constexpr uint8_t kSignOf = 8;  // Plus the number of a byte.

  uint32_t apply(uint32_t bits) const;
  void apply(Lanes& lanes) const;

  std::array<uint8_t, 4> from_ = {0, 1, 2, 3};
};

// The field of M0 that is added to a register's number.
enum class Indexing : uint8_t { none, whole, low, high };

struct Source {
  enum class Kind : uint8_t { constant, scalar, vector, zero_flag, special, lane_id, unknown };

  Kind kind = Kind::constant;
  Type type = Type::u32;  // A flag in scalar registers is a lane mask, unless it is SCC.
  isa::RegisterRange range;
  ByteSelect select;
  Indexing indexing = Indexing::none;
  bool widens_f16 = false;   // A source of a mix instruction.
  bool is_permuted = false;  // By DPP.
  uint8_t position = 0;  // For VGPR indexing: 0 to 2 for src0 to src2, and 3 for the old result.
  uint32_t cleared = 0;  // abs and neg, as bits of the top dword.
  uint32_t flipped = 0;
  uint64_t value = 0;  // A constant's bits, an isa::SpecialSource, or an unknown value's number.

  // Takes neg and abs from the operand, but no half.
  static Source of(const isa::Argument& operand, Type type, const SymbolResolver& resolve = {});
  static Source of(isa::RegisterRange registers, Type type);

  bool has_modifiers() const {
    return !select.is_identity() || widens_f16 || (cleared | flipped) != 0;
  }

  // Applies the modifiers to what the registers hold.
  Scalar modified(Scalar raw) const;
  void modify(Vector& vector, int dword) const;

  // Of any kind but a vector or the lane's id.
  Scalar read(const ScalarState& state) const;

  // The register itself where that will do, else `scratch`.
  const Vector& read(const Wave& wave, int dword, Vector& scratch) const;
};

struct Destination {
  isa::RegisterRange range;  // Empty for none.
  ByteSelect placement;
  uint8_t bytes = 0b1111;  // Those that are written.
  Indexing indexing = Indexing::none;

  // Writes `count` bytes from byte `first` on, and keeps the others.
  void write_only(int first, int count) {
    placement = ByteSelect::move(0, first, count);
    bytes = static_cast<uint8_t>(low_bits(count) << first);
  }

  // May change `value`.
  void write(Wave& wave, int dword, Vector& value, const Scalar& exec) const;
};

}  // namespace wavesim::exec
