// Reads an instruction's text from left to right.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/syntax.h"
#include "support/error.h"

namespace wavesim::isa {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_word_character(char c) {
  static constexpr std::array<bool, 256> kTable = [] {
    std::array<bool, 256> table{};
    for (int i = 0; i < 256; ++i) {
      const int letter = i | 0x20;
      table[i] = (letter >= 'a' && letter <= 'z') || is_digit(static_cast<char>(i)) || i == '_' ||
                 i == '.' || i == '$' || i == '@';
    }
    return table;
  }();
  return kTable[static_cast<unsigned char>(c)];
}

class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  bool at_end() const { return at_ >= text_.size(); }
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  size_t position() const { return at_; }
  void move_to(size_t position) { at_ = position; }
  void advance(size_t count = 1) { at_ += count; }
  std::string_view rest() const { return text_.substr(at_); }
  std::string_view since(size_t start) const { return text_.substr(start, at_ - start); }

  void skip_blanks() {
    while (peek() == ' ' || peek() == '\t') ++at_;
  }

  // Moves past `c` and the blanks before it, if it is next.
  bool accept(char c) {
    const size_t start = at_;
    skip_blanks();
    const bool found = peek() == c;
    at_ = found ? at_ + 1 : start;
    return found;
  }
  void expect(char c) {
    if (!accept(c)) fail(cat("expected '", c, '\''));
  }

  std::string_view word() {
    const size_t start = at_;
    while (!at_end() && is_word_character(text_[at_])) ++at_;
    return since(start);
  }

  // Moves past the bracket that is next and all that it holds.
  void skip_brackets() {
    int depth = 0;
    do {
      if (at_end()) fail("unclosed bracket");
      const char c = text_[at_++];
      if (c == '(' || c == '[') ++depth;
      if (c == ')' || c == ']') --depth;
    } while (depth > 0);
  }

  [[noreturn]] void fail(std::string_view problem) const {
    constexpr size_t kLongestQuote = 24;
    if (at_end()) throw InputError(cat(problem, " at the end of the instruction"));
    throw InputError(cat(problem, " at '", trim(rest()).substr(0, kLongestQuote), '\''));
  }

 private:
  std::string_view text_;
  size_t at_ = 0;
};

// Reads as much as forms an expression. It has no value if it holds an unknown symbol.
std::optional<int64_t> read_expression(Cursor& cursor, const Symbols* symbols);

}  // namespace wavesim::isa
