// The symbols of an assembly text, and the values of expressions over them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "asm/link/linker.h"

namespace wavesim::assembly {

class SymbolTable {
 public:
  void define(std::string_view name, int64_t value);
  void define_label(std::string_view name, uint64_t address);

  // An expression that has no value yet is kept, as it may name what the text defines later.
  void assign(std::string_view name, std::string_view expression);

  // None if it is malformed or names an undefined symbol. Knows LLVM's max() and or().
  std::optional<int64_t> evaluate(std::string_view expression);

  // The same for a value that is stored at `place`, which may be `symbol@rel32@lo+4`. In an
  // instruction, a bare label stands for its distance from there.
  std::optional<uint64_t> relocate(std::string_view expression, uint64_t place, bool in_instruction,
                                   Linker& linker);

 private:
  struct Symbol {
    std::optional<int64_t> value;
    std::string expression;
    bool is_label = false;
  };

  std::optional<int64_t> value_of(std::string_view name);
  std::optional<int64_t> call(std::string_view function, std::string_view& rest);

  std::map<std::string, Symbol, std::less<>> symbols_;
  int depth_ = 0;
  int64_t steps_ = 0;
};

// The pieces of `text` between the commas that are outside brackets and strings.
std::vector<std::string_view> split_operands(std::string_view text);

}  // namespace wavesim::assembly
