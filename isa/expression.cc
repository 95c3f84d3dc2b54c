// Integer expressions, with the operators and precedence of the GNU assembler.
#include <algorithm>
#include <array>
#include <charconv>

#include "isa/cursor.h"
#include "isa/syntax.h"

namespace wavesim::isa {
namespace {

using Value = std::optional<int64_t>;

constexpr int kDeepestNesting = 64;

struct Operator {
  std::string_view spelling;
  int precedence;
  uint64_t (*apply)(uint64_t, uint64_t);
};

constexpr uint64_t truth(bool holds) { return holds ? ~uint64_t{0} : 0; }
constexpr int64_t with_sign(uint64_t value) { return static_cast<int64_t>(value); }

uint64_t divide(uint64_t a, uint64_t b) {
  if (b == 0) throw InputError("division by zero");
  return with_sign(b) == -1 ? -a : with_sign(a) / with_sign(b);
}

// Longer spellings come first.
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, [](uint64_t a, uint64_t b) { return truth(a != 0 || b != 0) & 1U; }},
    {"&&", 2, [](uint64_t a, uint64_t b) { return truth(a != 0 && b != 0) & 1U; }},
    {"==", 3, [](uint64_t a, uint64_t b) { return truth(a == b); }},
    {"!=", 3, [](uint64_t a, uint64_t b) { return truth(a != b); }},
    {"<=", 3, [](uint64_t a, uint64_t b) { return truth(with_sign(a) <= with_sign(b)); }},
    {">=", 3, [](uint64_t a, uint64_t b) { return truth(with_sign(a) >= with_sign(b)); }},
    {"<<", 6, [](uint64_t a, uint64_t b) { return a << (b & 63U); }},
    {">>", 6, [](uint64_t a, uint64_t b) { return a >> (b & 63U); }},
    {"<", 3, [](uint64_t a, uint64_t b) { return truth(with_sign(a) < with_sign(b)); }},
    {">", 3, [](uint64_t a, uint64_t b) { return truth(with_sign(a) > with_sign(b)); }},
    {"+", 4, [](uint64_t a, uint64_t b) { return a + b; }},
    {"-", 4, [](uint64_t a, uint64_t b) { return a - b; }},
    {"|", 5, [](uint64_t a, uint64_t b) { return a | b; }},
    {"&", 5, [](uint64_t a, uint64_t b) { return a & b; }},
    {"^", 5, [](uint64_t a, uint64_t b) { return a ^ b; }},
    {"*", 6, [](uint64_t a, uint64_t b) { return a * b; }},
    {"/", 6, divide},
    {"%", 6, [](uint64_t a, uint64_t b) { return a - divide(a, b) * b; }},
});

// "1f" and "1b" name the nearest label "1".
bool is_local_label(std::string_view word) {
  return (word.ends_with('f') || word.ends_with('b')) &&
         std::ranges::all_of(word.substr(0, word.size() - 1), is_digit);
}

Value parse_number(std::string_view word) {
  if (is_local_label(word)) return std::nullopt;
  std::string_view digits = word;
  int base = 10;
  if (word.size() > 1 && word[0] == '0') {
    const int marker = word[1] | 0x20;
    base = marker == 'x' ? 16 : marker == 'b' ? 2 : 8;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) {
    throw InputError(cat("bad number '", word.substr(0, 24), '\''));
  }
  return with_sign(value);
}

bool cannot_continue(char c) {
  return c == '\0' || c == ',' || c == ':' || c == ']' || c == ')' || is_word_character(c);
}

class ExpressionParser {
 public:
  ExpressionParser(Cursor& cursor, const Symbols* symbols) : cursor_(cursor), symbols_(symbols) {}

  Value binary(int least_precedence) {
    Value left = unary();
    while (const Operator* op = accept_operator(least_precedence)) {
      const Value right = binary(op->precedence + 1);
      left = left && right ? Value(with_sign(op->apply(*left, *right))) : std::nullopt;
    }
    return left;
  }

 private:
  const Operator* accept_operator(int least_precedence) {
    const size_t start = cursor_.position();
    cursor_.skip_blanks();
    if (!cannot_continue(cursor_.peek())) {
      const auto* op = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
        return cursor_.rest().starts_with(candidate.spelling);
      });
      if (op != kOperators.end() && op->precedence >= least_precedence) {
        cursor_.advance(op->spelling.size());
        return op;
      }
    }
    cursor_.move_to(start);
    return nullptr;
  }

  Value unary() {
    if (++depth_ > kDeepestNesting) cursor_.fail("expression is nested too deeply");
    cursor_.skip_blanks();
    const char sign = cursor_.peek();
    const bool has_sign = sign == '-' || sign == '+' || sign == '~' || sign == '!';
    if (has_sign) cursor_.advance();
    const Value value = has_sign ? unary() : primary();
    --depth_;
    if (!value) return value;
    switch (sign) {
      case '-': return with_sign(-static_cast<uint64_t>(*value));
      case '~': return ~*value;
      case '!': return *value == 0 ? 1 : 0;
      default: return value;
    }
  }

  Value primary() {
    if (cursor_.accept('(')) {
      const Value value = binary(0);
      cursor_.expect(')');
      return value;
    }
    if (cursor_.peek() == '"') return quoted_symbol();
    const std::string_view word = cursor_.word();
    if (word.empty()) cursor_.fail("expected an operand");
    if (is_digit(word[0])) return parse_number(word);
    if (cursor_.peek() == '(') {
      cursor_.skip_brackets();
      return std::nullopt;
    }
    if (symbols_ == nullptr) return std::nullopt;
    const auto symbol = symbols_->find(word);
    return symbol == symbols_->end() ? std::nullopt : Value(symbol->second);
  }

  Value quoted_symbol() {
    const size_t close = cursor_.rest().find('"', 1);
    if (close == std::string_view::npos) cursor_.fail("unclosed quote");
    cursor_.advance(close + 1);
    cursor_.word();  // A relocation, such as @rel32@lo.
    return std::nullopt;
  }

  Cursor& cursor_;
  const Symbols* symbols_;
  int depth_ = 0;
};

}  // namespace

std::optional<int64_t> read_expression(Cursor& cursor, const Symbols* symbols) {
  return ExpressionParser(cursor, symbols).binary(0);
}

std::optional<int64_t> evaluate(std::string_view expression, const Symbols* symbols) {
  Cursor cursor(trim(expression));
  const Value value = read_expression(cursor, symbols);
  if (!cursor.at_end()) cursor.fail("expected an operator");
  return value;
}

}  // namespace wavesim::isa
