#include "cli/command.h"

#include <charconv>

#include "isa/error.h"

namespace wavesim::cli {

using isa::cat;
using isa::InputError;

std::string Arguments::text(std::string_view option, std::string_view otherwise) const {
  const auto found = options.find(option);
  return found == options.end() || found->second.empty() ? std::string(otherwise)
                                                         : found->second.back();
}

std::vector<std::string> Arguments::all(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::optional<int64_t> Arguments::number(std::string_view option, int64_t least,
                                         int64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::string digits = text(option);
  const char* const end = digits.data() + digits.size();
  int64_t value = 0;
  const auto [stop, failure] = std::from_chars(digits.data(), end, value);
  if (failure != std::errc() || stop != end || value < least || value > most) {
    throw InputError(cat("--", option, " takes a whole number from ", least, " to ", most,
                         ", not '", digits, "'"));
  }
  return value;
}

const std::string& Arguments::only_operand() const {
  if (operands.empty()) throw InputError("no input file; name one, or `-` for standard input");
  if (operands.size() > 1) {
    throw InputError(
        cat("this command takes one input, but '", operands[1], "' follows '", operands[0], "'"));
  }
  return operands.front();
}

}  // namespace wavesim::cli
