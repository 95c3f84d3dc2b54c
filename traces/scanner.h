// Takes a line of a log apart from left to right.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "support/text.h"

namespace wavesim::traces {

// Every call first passes over blanks.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(trim(text)) {}

  std::string_view rest() const { return rest_; }

  bool take(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    drop(expected.size());
    return true;
  }

  // Drops all up to the end of `marker`.
  bool pass(std::string_view marker) {
    const size_t at = rest_.find(marker);
    if (at == std::string_view::npos) return false;
    drop(at + marker.size());
    return true;
  }

  std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t"));
    drop(found.size());
    return found;
  }

  // Decimal, or hexadecimal after "0x".
  std::optional<uint64_t> number() {
    const bool hex = take("0x") || take("0X");
    uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, hex ? 16 : 10);
    if (error != std::errc()) return std::nullopt;
    drop(end - rest_.data());
    return value;
  }

  std::optional<uint64_t> number_after(std::string_view marker) {
    return pass(marker) ? number() : std::nullopt;
  }

 private:
  void drop(size_t size) { rest_ = trim(rest_.substr(size)); }

  std::string_view rest_;
};

// Far above any real time, and far enough below the end of int64_t to add to.
inline constexpr uint64_t kLatestTime = uint64_t{1} << 60U;

// The most that a compute unit's, SIMD's or slot's number can be.
inline constexpr uint64_t kHighestPlace = 0xffff;

}  // namespace wavesim::traces
