#include "cli/command.h"

#include <charconv>

#include "api/options.h"
#include "support/error.h"

namespace wavesim::cli {
namespace {

std::optional<int64_t> parse_integer(std::string_view digits) {
  const char* const end = digits.data() + digits.size();
  int64_t value = 0;
  const auto [stop, failure] = std::from_chars(digits.data(), end, value);
  return failure == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto found = options.find(option);
  if (found == options.end() || found->second.empty()) return std::nullopt;
  return found->second.back();
}

std::string Arguments::text(std::string_view option, std::string_view otherwise) const {
  return value(option).value_or(std::string(otherwise));
}

std::vector<std::string> Arguments::all(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::optional<int64_t> Arguments::number(std::string_view option, int64_t least,
                                         int64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::optional<int64_t> given = parse_integer(text(option));
  if (!given) api::refuse_number(option, text(option), least, most);
  return api::in_range(option, *given, least, most);
}

std::optional<int64_t> Arguments::number(std::string_view option) const {
  const std::optional<int64_t> given = parse_integer(text(option));
  if (given || !has(option)) return given;
  throw InputError(cat("--", option, " takes a whole number, not '", text(option), "'"));
}

const std::string& Arguments::only_operand() const {
  if (operands.empty()) throw InputError("no input file; name one, or `-` for standard input");
  if (operands.size() > 1) {
    throw InputError(
        cat("this command takes one input, but '", operands[1], "' follows '", operands[0], "'"));
  }
  return operands.front();
}

std::vector<Command> all_commands() {
  std::vector<Command> commands = {check_command(),  fix_command(),   run_command(),
                                   verify_command(), rules_command(), opt_command()};
  for (Command& command : commands) {
    command.options.push_back({"help", "", "Describe this command", 'h'});
  }
  return commands;
}

std::vector<std::string_view> choices_of(const Option& option) {
  if (option.value.find('|') == std::string_view::npos) return {};
  return split(option.value, '|');
}

}  // namespace wavesim::cli
