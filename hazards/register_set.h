#pragma once

#include <array>
#include <cstdint>

#include "isa/registers.h"

namespace wavesim::hazards {

// What is left of `range` after `taken`. A hole in its middle leaves it whole.
constexpr isa::RegisterRange without(isa::RegisterRange range, isa::RegisterRange taken) {
  const isa::RegisterRange common = range.intersection(taken);
  const auto rest = static_cast<uint16_t>(range.count - common.count);
  if (common.end() == range.end()) return {range.first, rest};
  return common.first == range.first ? isa::RegisterRange{static_cast<uint16_t>(common.end()), rest}
                                     : range;
}

class RegisterSet {
 public:
  void add(isa::RegisterRange range) {
    const Bits bits = bits_of(range);
    words_[range.first / 64] |= static_cast<uint64_t>(bits);
    words_[range.first / 64 + 1] |= static_cast<uint64_t>(bits >> 64U);
  }
  bool overlaps(isa::RegisterRange range) const {
    const Bits bits = bits_of(range);
    return ((words_[range.first / 64] & static_cast<uint64_t>(bits)) |
            (words_[range.first / 64 + 1] & static_cast<uint64_t>(bits >> 64U))) != 0;
  }
  bool overlaps(const RegisterSet& other) const {
    uint64_t common = 0;
    for (size_t i = 0; i < words_.size(); ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }

 private:
  // An operand has at most 32 registers, so it spans at most two words.
  using Bits = __uint128_t;

  static Bits bits_of(isa::RegisterRange range) {
    return ((Bits{1} << range.count) - 1) << (range.first % 64U);
  }

  std::array<uint64_t, isa::reg::kCount / 64 + 1> words_{};
};

}  // namespace wavesim::hazards
