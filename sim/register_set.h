#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "isa/registers.h"

namespace wavesim::sim {

class RegisterSet {
 public:
  void clear() { words_ = {}; }

  void add(isa::RegisterRange range) {
    for (int word = range.first / kBits; word * kBits < range.end(); ++word) {
      words_[word] |= bits_in(word, range);
    }
  }

  bool overlaps(isa::RegisterRange range) const {
    for (int word = range.first / kBits; word * kBits < range.end(); ++word) {
      if ((words_[word] & bits_in(word, range)) != 0) return true;
    }
    return false;
  }

 private:
  static constexpr int kBits = 64;

  // The range must end above the word's first register.
  static uint64_t bits_in(int word, isa::RegisterRange range) {
    const int below = std::max(range.first - word * kBits, 0);
    const int above = std::max((word + 1) * kBits - range.end(), 0);
    return (~uint64_t{0} << below) & (~uint64_t{0} >> above);
  }

  std::array<uint64_t, isa::reg::kCount / kBits> words_{};
};

}  // namespace wavesim::sim
