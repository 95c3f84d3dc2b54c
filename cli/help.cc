#include "cli/help.h"

#include "report/format.h"
#include "support/text.h"

namespace wavesim::cli {
namespace {

constexpr size_t kWidth = 100;

// Fills lines from column `indent`, where the first one is taken to stand already.
std::string wrapped(std::string_view text, size_t indent) {
  std::string out;
  size_t column = indent;
  for (const std::string_view word : split(text, ' ')) {
    if (column > indent) {
      const bool fits = column + 1 + word.size() <= kWidth;
      out += fits ? " " : cat('\n', std::string(indent, ' '));
      column = fits ? column + 1 : indent;
    }
    out += word;
    column += word.size();
  }
  return out + '\n';
}

std::string row(std::string_view term, std::string_view meaning, size_t column) {
  const std::string head = cat("  ", term);
  const std::string gap = head.size() + 2 <= column ? std::string(column - head.size(), ' ')
                                                    : cat('\n', std::string(column, ' '));
  return head + gap + wrapped(meaning, column);
}

// Prose is filled; indented lines, which hold examples, stay as they are.
std::string filled(std::string_view description) {
  std::string out;
  std::string paragraph;
  const auto end_paragraph = [&] {
    if (!paragraph.empty()) out += wrapped(paragraph, 0);
    paragraph.clear();
  };
  report::for_each_line(trim(description), [&](std::string_view line) {
    if (line.empty() || line.starts_with(' ')) {
      end_paragraph();
      out += cat(line, '\n');
    } else {
      paragraph += cat(line, ' ');
    }
  });
  end_paragraph();
  return out;
}

}  // namespace

std::string spelling_of(const Option& option) {
  std::string out = option.letter != 0 ? cat('-', option.letter, ", ") : "";
  out += cat("--", option.name);
  if (!option.alias.empty()) out += cat(", --", option.alias);
  if (!option.value.empty()) out += cat(' ', option.value);
  return out;
}

std::string overview_help(std::span<const Command> commands) {
  std::string out = cat("wavesim: ", kTagline, "\n\nUsage: wavesim COMMAND [OPTIONS] [INPUT]\n");
  out += "\nCommands:\n";
  for (const Command& command : commands) out += row(command.name, command.summary, 10);
  out += "\nOptions:\n";
  out += row("-h, --help", "Show this; `wavesim COMMAND --help` describes one command", 27);
  out += row("--version", "Print the version", 27);
  out += row("--generate man|bash|zsh", "Print the man page, or completion for a shell", 27);
  out += "\nExit status:\n";
  for (size_t status = 0; status < kStatusMeanings.size(); ++status) {
    out += row(cat(status), kStatusMeanings[status], 5);
  }
  return out + "\nTo begin: wavesim check kernel.s --target gfx942\n";
}

std::string command_help(const Command& command) {
  std::string out = cat("Usage: wavesim ", command.name, " [OPTIONS] ", command.operands, "\n\n",
                        filled(command.description), "\nOptions:\n");
  for (const Option& option : command.options) out += row(spelling_of(option), option.help, 30);
  return out;
}

}  // namespace wavesim::cli
