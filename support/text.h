// Small string helpers that C++20 lacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace wavesim {

inline void append(std::string& out, std::string_view part) { out += part; }

template <typename Number>
  requires std::is_integral_v<Number>
void append(std::string& out, Number part) {
  if constexpr (std::is_same_v<Number, char>) {
    out += part;
  } else {
    out += std::to_string(part);
  }
}

// Joins strings, characters and integers.
template <typename... Parts>
std::string cat(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

constexpr std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text);

// The trimmed, non-empty pieces of `text` between separators.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// `*` stands for any run of characters and `?` for one.
bool glob_matches(std::string_view pattern, std::string_view text);

// "0x1f"
std::string hexadecimal(uint64_t value);

// "1 wait state", "2 wait states".
std::string counted(long long count, std::string_view noun);

}  // namespace wavesim
