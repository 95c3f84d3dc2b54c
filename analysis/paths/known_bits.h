// What a path shows of the bits of scalar registers. Unrolled loops leave by several exits, and
// then ask the parity of their counter, or of its bound, which buffer was filled last.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/paths/block_terms.h"

namespace wavesim::analysis {

// A counter plus `offset` was less than the register `sgpr`.
struct Bound {
  uint16_t sgpr = 0;
  bool is_signed = false;
  uint32_t offset = 0;

  auto operator<=>(const Bound&) const = default;
};

// Within `mask`, the register is `value` plus at most `spread`.
struct KnownBits {
  uint16_t sgpr = 0;
  uint32_t mask = 0;
  uint32_t value = 0;
  uint32_t spread = 0;
  std::optional<Bound> bound;

  auto operator<=>(const KnownBits&) const = default;
};

// At most one entry for each register.
using Knowledge = std::vector<KnownBits>;

// Whether a counter plus `offset` is less than a bound.
struct BoundTest {
  uint16_t counter = 0;
  uint32_t offset = 0;
  uint16_t bound = 0;
  bool is_signed = false;
  bool holds_if_less = false;
};

std::optional<BoundTest> as_bound_test(const TermTest& test);

// What is known of the term's source plus its addend.
KnownBits bits_of_sum(const Term& term, const Knowledge& known);

void replace(const KnownBits& bits, Knowledge& known);

// Whether a test against a constant can come out so. If that settles a bit, `known` learns it.
bool assume(const TermTest& test, bool outcome, Knowledge& known);

// A counter that has just passed its bound gives the bound's low bits, to within one step.
void assume(const BoundTest& test, bool outcome, Knowledge& known);

}  // namespace wavesim::analysis
