// What an opcode computes in one lane, apart from where its operands come from.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "exec/constants.h"
#include "exec/formats.h"
#include "exec/value.h"

namespace wavesim::exec {

inline constexpr int kMaxSources = 4;

// What MODE and the modifiers tell an operation.
struct Control {
  Rounding rounding = Rounding::nearest_even;
  bool ieee = true;            // A signaling NaN wins in min and max.
  bool saturates_f16 = false;  // MODE.FP16_OVFL
  bool clamp = false;
  uint8_t immediate = 0;  // The truth table of bitop3; which sources of an iu8 or iu4 are signed.
};

// The lanes of all operands. A value has an array for each dword, as it has in VGPRs.
struct Batch {
  std::array<std::array<const uint32_t*, 2>, kMaxSources> sources{};
  std::array<uint32_t*, 2> result{};
  uint32_t* flag = nullptr;
  int count = 1;
  Control control;
};

using Kernel = void (*)(const Batch&);

// Which bits of the result an unknown bit of a source can change.
enum class Spread : uint8_t {
  all,
  upward,      // Those at and above it, as in addition.
  bitwise,     // Each depends on at most one bit of each source, given the `selectors`.
  halves,      // The first source makes the low half, and the second the high half.
  lowest_one,  // None, if a known 1 lies below it.
  equality,    // None, if the sources differ in a known bit.
};

enum class Denormals : uint8_t { by_mode, flushed, kept };

struct Operation {
  Kernel kernel = nullptr;
  Kernel saturating_kernel = nullptr;  // For an integer result with `clamp`.
  std::array<Type, kMaxSources> sources{};
  int source_count = 0;
  Type result = Type::none;
  bool has_flag = false;  // A carry, or the outcome of a compare.
  bool is_move = false;
  bool reads_lane_id = false;  // As its last source.
  Spread spread = Spread::all;
  uint8_t selectors = 0;  // Bit n: source n is a shift count or the like.
  Denormals denormals = Denormals::by_mode;
  ValueId id = 0;  // Compares that negate each other differ only in the lowest bit.

  // These return the operation, so that a definition fits in one statement.
  Operation& spreads(Spread how, uint8_t selector_bits = 0) {
    spread = how;
    selectors = selector_bits;
    return *this;
  }
  Operation& with(Denormals how) {
    denormals = how;
    return *this;
  }
};

// By a mnemonic without "v_" or "s_", such as "add_f32"; with "s_" where the scalar form differs.
const Operation* find_operation(std::string_view name);

}  // namespace wavesim::exec
