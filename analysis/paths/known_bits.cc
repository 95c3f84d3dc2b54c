#include "analysis/paths/known_bits.h"

#include <bit>
#include <ranges>

namespace wavesim::analysis {
namespace {

constexpr uint32_t kLongestStep = 4096;

// A carry can come out of any unknown bit, and spoils those above it.
void add(uint32_t addend, KnownBits& bits) {
  bits.mask &= ~(bits.mask + 1);
  bits.value = (bits.value + addend) & bits.mask;
  if (bits.bound) bits.bound->offset -= addend;
}

}  // namespace

std::optional<BoundTest> as_bound_test(const TermTest& test) {
  if (!test.other) return std::nullopt;
  const bool is_strict = (test.comparison.orders & Comparison::kEqual) == 0;
  const uint8_t order = (is_strict ? test.comparison : test.comparison.negated()).orders;
  if (order != Comparison::kLess && order != Comparison::kGreater) return std::nullopt;
  const Term& counter = order == Comparison::kLess ? test.term : *test.other;
  const Term& bound = order == Comparison::kLess ? *test.other : test.term;
  if (!counter.is_sum() || !counter.source || !bound.is_sum() || !bound.source ||
      bound.addend != 0) {
    return std::nullopt;
  }
  return BoundTest{*counter.source, counter.addend, *bound.source, test.comparison.is_signed,
                   is_strict};
}

KnownBits bits_of_sum(const Term& term, const Knowledge& known) {
  KnownBits bits{.mask = kAllBits};
  if (term.source) {
    const std::span<const KnownBits> source = facts_about(*term.source, known);
    bits = source.empty() ? KnownBits{*term.source} : source.front();
  }
  if (term.addend != 0) add(term.addend, bits);
  return bits;
}

void replace(const KnownBits& bits, Knowledge& known) {
  keep_only(~Sgprs().set(bits.sgpr), known);
  if (bits.mask != 0) learn(bits, known);
}

bool assume(const TermTest& test, bool outcome, Knowledge& known) {
  const Term& term = test.term;
  KnownBits bits = bits_of_sum(term, known);
  const uint32_t open = term.bits_used() & ~bits.mask;
  const auto fits = [&](uint32_t value) {
    return test.comparison.holds_for((value >> term.shift) & term.mask) == outcome;
  };
  if (open == 0) {
    return std::ranges::any_of(std::views::iota(0U, bits.spread + 1),
                               [&](uint32_t more) { return fits(bits.value + more); });
  }
  if (!std::has_single_bit(open) || bits.spread != 0) return true;

  const bool fits_if_clear = fits(bits.value);
  const bool fits_if_set = fits(bits.value | open);
  if (fits_if_clear != fits_if_set && term.addend == 0) {
    bits.mask |= open;
    bits.value |= fits_if_set ? open : 0;
    replace(bits, known);
  }
  return fits_if_clear || fits_if_set;
}

void assume(const BoundTest& test, bool outcome, Knowledge& known) {
  KnownBits counter = bits_of_sum({.source = test.counter}, known);
  if (outcome == test.holds_if_less) {
    counter.bound = {test.bound, test.is_signed, test.offset};
    return replace(counter, known);
  }
  const std::optional<Bound> last = counter.bound;
  if (!last || last->sgpr != test.bound || last->is_signed != test.is_signed) return;
  const uint32_t step = test.offset - last->offset;
  if (step == 0 || step > kLongestStep || counter.spread != 0) return;
  add(last->offset + 1, counter);
  replace({test.bound, counter.mask, counter.value, step - 1}, known);
}

}  // namespace wavesim::analysis
