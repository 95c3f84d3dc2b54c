#include "cli/commands.h"

#include "isa/text.h"

namespace wavesim::cli {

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
  return isa::split(option.value, '|');
}

}  // namespace wavesim::cli
