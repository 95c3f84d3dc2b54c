#include "cli/command.h"
#include "cli/help.h"
#include "isa/target.h"
#include "support/text.h"

namespace wavesim::cli {
namespace {

// The values to offer for an option, separated by spaces.
std::string values_of(const Option& option) {
  std::string out;
  if (option.name == "target") {
    for (const isa::Chip& chip : isa::all_chips()) out += cat(chip.name, ' ');
  }
  if (option.value == "TABLE") out = "default llvm aco manual";
  for (const std::string_view choice : choices_of(option)) out += cat(choice, ' ');
  return std::string(trim(out));
}

bool takes_path(const Option& option) {
  return option.value == "FILE" || option.value == "DIR" || option.value == "OUT" ||
         option.value == "TABLE";
}

std::vector<std::string> names_of(const Option& option) {
  std::vector<std::string> names = {cat("--", option.name)};
  if (!option.alias.empty()) names.push_back(cat("--", option.alias));
  if (option.letter != 0) names.push_back(cat('-', option.letter));
  return names;
}

std::string bash_case(const Command& command) {
  std::string out = cat("      ", command.name, ")\n        case $previous in\n");
  std::vector<std::string> all_names;
  for (const Option& option : command.options) {
    all_names.push_back(join(names_of(option), " "));
    if (option.value.empty()) continue;
    out +=
        cat("          ", join(names_of(option), " | "), ") words='", values_of(option), "' ;;\n");
  }
  return cat(out, "          *) [[ $current == -* ]] && words='", join(all_names, " "),
             "' ;;\n        esac\n        ;;\n");
}

// For a description that stands in brackets, between single quotes.
std::string zsh_text(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == ':' || letter == '\\') out += '\\';
    out += letter == '\'' ? std::string("'\\''") : cat(letter);
  }
  return out;
}

std::string zsh_action(const Option& option) {
  const std::string values = values_of(option);
  if (values.empty()) return takes_path(option) ? "_files" : " ";
  return takes_path(option) ? cat("{compadd ", values, "; _files}") : cat('(', values, ')');
}

std::string zsh_case(const Command& command) {
  std::string out = cat("  ", command.name, ")\n    _arguments -S \\\n");
  for (const Option& option : command.options) {
    const bool is_flag = option.value.empty();
    for (const std::string& name : names_of(option)) {
      const std::string_view joiner = name.starts_with("--") ? "=" : "+";
      out +=
          cat("      '", option.repeats ? "*" : "", name, is_flag ? "" : joiner, '[',
              zsh_text(option.help), ']',
              is_flag ? "" : cat(':', zsh_text(option.value), ':', zsh_action(option)), "' \\\n");
    }
  }
  return out + "      '*:input:_files'\n    ;;\n";
}

}  // namespace

std::string bash_completion(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += cat(command.name, ' ');
    cases += bash_case(command);
  }
  return cat(R"(# bash completion for wavesim. Where it offers no word, bash offers file names.
_wavesim() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if ((COMP_CWORD == 1)); then
    words=')",
             names, R"(--help --version --generate'
  else
    case ${COMP_WORDS[1]} in
      --generate) words='man bash zsh' ;;
)",
             cases, R"(    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _wavesim wavesim
)");
}

std::string zsh_completion(std::span<const Command> commands) {
  std::string out = "#compdef wavesim\n\nif ((CURRENT == 2)); then\n  local -a choices=(\n";
  for (const Command& command : commands) {
    out += cat("    '", command.name, ':', zsh_text(command.summary), "'\n");
  }
  out += R"(    '--help:List the commands'
    '--version:Print the version'
    '--generate:Print the man page, or completion for a shell'
  )
  _describe command choices
  return
fi

shift words
((CURRENT--))
case $words[1] in
  --generate) compadd man bash zsh ;;
)";
  for (const Command& command : commands) out += zsh_case(command);
  return out + "esac\n";
}

}  // namespace wavesim::cli
