#include "cli/dispatch.h"

#include <algorithm>

#include "api/options.h"
#include "cli/command.h"
#include "cli/help.h"
#include "report/format.h"
#include "support/error.h"
#include "support/read_log.h"
#include "support/suggest.h"

namespace wavesim::cli {
namespace {

const Command& find_command(std::span<const Command> commands, const std::string& name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::vector<std::string> names = {"--help", "--version", "--generate"};
  for (const Command& command : commands) names.emplace_back(command.name);
  const std::string hint = suggestion(name, names);
  throw InputError(cat("'", name, "' is not a command",
                       hint.empty() ? "; the command comes first, as in `wavesim check FILE`, and "
                                      "`wavesim --help` lists them"
                                    : hint));
}

std::string generated(std::span<const Command> commands, std::span<const std::string> rest) {
  const std::string what = rest.size() == 1 ? rest.front() : "";
  if (what == "man") return man_page(commands);
  if (what == "bash") return bash_completion(commands);
  if (what == "zsh") return zsh_completion(commands);
  throw InputError("--generate takes one of man, bash and zsh");
}

Status run_words(const std::vector<std::string>& words, const Console& console) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    console.err << overview_help(commands);
    return Status::bad_input;
  }
  const std::string& first = words.front();
  const std::vector<std::string> rest(words.begin() + 1, words.end());
  if (first == "--version") {
    console.out << "wavesim " << api::kVersion << '\n';
  } else if (first == "--help" || first == "-h" || first == "help") {
    console.out << (rest.empty() ? overview_help(commands)
                                 : command_help(find_command(commands, rest.front())));
  } else if (first == "--generate") {
    console.out << generated(commands, rest);
  } else {
    const Command& command = find_command(commands, first);
    const Arguments arguments = parse_arguments(command, rest);
    if (!arguments.has("help")) return command.run(arguments, console);
    console.out << command_help(command);
  }
  return Status::clean;
}

}  // namespace

Status dispatch(const std::vector<std::string>& words, const Console& console) {
  try {
    const ReadLog inputs;
    return run_words(words, console);
  } catch (const std::exception&) {
    console.err << report::printable(api::current_failure()) << '\n';
    return Status::bad_input;
  }
}

}  // namespace wavesim::cli
