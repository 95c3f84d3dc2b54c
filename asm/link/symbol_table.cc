#include "asm/link/symbol_table.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "asm/text/lines.h"
#include "isa/syntax.h"
#include "support/error.h"

namespace wavesim::assembly {
namespace {

// Definitions may be circular.
constexpr int kMaxDepth = 256;
constexpr int64_t kMaxSteps = 100'000;

constexpr std::pair<std::string_view, Relocation> kSpecifiers[] = {
    {"@abs32@lo", Relocation::abs32_lo},
    {"@abs32@hi", Relocation::abs32_hi},
    {"@abs64", Relocation::abs64},
    {"@rel32@lo", Relocation::rel32_lo},
    {"@rel32@hi", Relocation::rel32_hi},
    {"@rel64", Relocation::rel64},
    {"@gotpcrel32@lo", Relocation::gotpcrel32_lo},
    {"@gotpcrel32@hi", Relocation::gotpcrel32_hi},
    {"@gotpcrel", Relocation::gotpcrel},
};

// Removes the name or number that `text` starts with, if any.
std::string_view take_token(std::string_view& text) {
  const auto is_part = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '$';
  };
  const size_t length = text.starts_with('"')
                            ? std::min(text.find('"', 1), text.size() - 1) + 1
                            : std::find_if_not(text.begin(), text.end(), is_part) - text.begin();
  const std::string_view token = text.substr(0, length);
  text.remove_prefix(length);
  return token;
}

// The position of the first `stop` outside brackets and strings, or else the end.
size_t find_outside_brackets(std::string_view text, char stop) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string && c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == stop && depth == 0) return at;
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
  }
  return text.size();
}

}  // namespace

std::vector<std::string_view> split_operands(std::string_view text) {
  std::vector<std::string_view> operands;
  while (!text.empty()) {
    const size_t comma = find_outside_brackets(text, ',');
    operands.push_back(trim(text.substr(0, comma)));
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return operands;
}

void SymbolTable::define(std::string_view name, int64_t value) {
  symbols_[std::string(unquoted(name))] = {.value = value};
}

void SymbolTable::define_label(std::string_view name, uint64_t address) {
  symbols_[std::string(unquoted(name))] = {.value = address, .is_label = true};
}

void SymbolTable::assign(std::string_view name, std::string_view expression) {
  Symbol symbol{evaluate(expression), std::string(expression)};
  symbols_[std::string(unquoted(name))] = std::move(symbol);
}

std::optional<int64_t> SymbolTable::value_of(std::string_view name) {
  const auto found = symbols_.find(unquoted(name));
  if (found == symbols_.end()) return std::nullopt;
  Symbol& symbol = found->second;
  if (!symbol.value) symbol.value = evaluate(symbol.expression);
  return symbol.value;
}

std::optional<int64_t> SymbolTable::call(std::string_view function, std::string_view& rest) {
  rest.remove_prefix(1);
  const size_t end = find_outside_brackets(rest, ')');
  std::vector<int64_t> values;
  for (const std::string_view argument : split_operands(rest.substr(0, end))) {
    const std::optional<int64_t> value = evaluate(argument);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  if (values.empty() || end == rest.size()) return std::nullopt;
  rest.remove_prefix(end + 1);
  if (function == "max") return *std::max_element(values.begin(), values.end());
  if (function == "lit") return values[0];
  if (function == "alignto" && values.size() == 2 && values[1] > 0) {
    return (static_cast<uint64_t>(values[0]) + values[1] - 1) / values[1] * values[1];
  }
  if (function != "or") return std::nullopt;
  int64_t bits = 0;
  for (const int64_t value : values) bits |= value;
  return bits;
}

std::optional<int64_t> SymbolTable::evaluate(std::string_view expression) {
  if (depth_ == 0) steps_ = 0;
  if (depth_ == kMaxDepth || ++steps_ > kMaxSteps) return std::nullopt;
  std::string numeric;
  for (std::string_view rest = expression; !rest.empty();) {
    const std::string_view token = take_token(rest);
    if (token.empty()) {
      const size_t length = rest.starts_with('\'') ? std::min<size_t>(3, rest.size()) : 1;
      numeric += rest.substr(0, length);
      rest.remove_prefix(length);
    } else if (std::isdigit(static_cast<unsigned char>(token[0])) != 0) {
      numeric += token;
    } else {
      ++depth_;
      const auto value = rest.starts_with('(') ? call(token, rest) : value_of(token);
      --depth_;
      if (!value) return std::nullopt;
      numeric += hexadecimal(*value);
    }
  }
  try {
    return trim(numeric).empty() ? std::nullopt : isa::evaluate(numeric);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<uint64_t> SymbolTable::relocate(std::string_view expression, uint64_t place,
                                              bool in_instruction, Linker& linker) {
  std::string_view rest = expression;
  const std::string_view name = take_token(rest);
  for (const auto& [specifier, type] : kSpecifiers) {
    if (!rest.starts_with(specifier)) continue;
    const std::optional<int64_t> addend = evaluate(cat('0', rest.substr(specifier.size())));
    return addend ? linker.relocate(type, evaluate(name), *addend, place) : std::nullopt;
  }
  const std::optional<int64_t> value = evaluate(expression);
  const auto found = symbols_.find(unquoted(name));
  const bool is_label = found != symbols_.end() && found->second.is_label;
  const bool is_distance = value && in_instruction && is_label && rest.find('-') == rest.npos;
  return is_distance ? *value - place : std::optional<uint64_t>(value);
}

}  // namespace wavesim::assembly
