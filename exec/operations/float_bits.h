// The parts of a float or a double that operations look at.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace wavesim::exec {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
inline constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;

template <typename T>
inline constexpr BitsOf<T> kQuietBit = BitsOf<T>{1} << (kMantissaBits<T> - 1);

template <typename T>
int biased_exponent(T value) {
  return static_cast<int>(std::bit_cast<BitsOf<T>>(std::fabs(value)) >> kMantissaBits<T>);
}

template <typename T>
bool is_signaling(T value) {
  return std::isnan(value) && (std::bit_cast<BitsOf<T>>(value) & kQuietBit<T>) == 0;
}

template <typename T>
T quieted(T nan) {
  return std::bit_cast<T>(std::bit_cast<BitsOf<T>>(nan) | kQuietBit<T>);
}

// What an invalid operation gives: its sign bit is set.
template <typename T>
T invalid() {
  return -std::numeric_limits<T>::quiet_NaN();
}

}  // namespace wavesim::exec
