#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace wavesim {

// A set of enumerators whose values lie below 64 * Words.
template <typename Enum, size_t Words = 1>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) add(member);
  }

  constexpr void add(Enum member) { words_[word(member)] |= bit(member); }
  constexpr void remove(Enum member) { words_[word(member)] &= ~bit(member); }
  constexpr EnumSet& operator|=(const EnumSet& other) {
    for (size_t i = 0; i < Words; ++i) words_[i] |= other.words_[i];
    return *this;
  }

  constexpr bool has(Enum member) const { return (words_[word(member)] & bit(member)) != 0; }
  constexpr bool has_any(const EnumSet& other) const {
    uint64_t common = 0;
    for (size_t i = 0; i < Words; ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }
  constexpr bool has_all(const EnumSet& other) const {
    uint64_t missing = 0;
    for (size_t i = 0; i < Words; ++i) missing |= other.words_[i] & ~words_[i];
    return missing == 0;
  }
  constexpr bool empty() const { return !has_any(*this); }
  // The default would call memcmp.
  constexpr bool operator==(const EnumSet& other) const {
    uint64_t different = 0;
    for (size_t i = 0; i < Words; ++i) different |= words_[i] ^ other.words_[i];
    return different == 0;
  }

  struct Hash {
    constexpr size_t operator()(const EnumSet& set) const {
      uint64_t hash = 0;
      for (const uint64_t bits : set.words_) hash = (hash ^ bits) * 0x9e3779b97f4a7c15U;
      return hash ^ (hash >> 32U);
    }
  };

 private:
  static constexpr size_t word(Enum member) { return static_cast<size_t>(member) / 64; }
  static constexpr uint64_t bit(Enum member) {
    return uint64_t{1} << (static_cast<size_t>(member) % 64);
  }

  std::array<uint64_t, Words> words_{};
};

}  // namespace wavesim
