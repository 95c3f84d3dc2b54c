#include "api/options.h"
#include "cli/help.h"
#include "report/format.h"
#include "support/text.h"

namespace wavesim::cli {
namespace {

// One line of text that roff prints as it is.
std::string line_of(std::string_view text) {
  std::string out = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      case '`': out += "\\(ga"; break;
      default: out += letter;
    }
  }
  return out + '\n';
}

std::string entry(std::string_view term, std::string_view meaning) {
  return cat(".TP\n.B ", line_of(term), line_of(meaning));
}

std::string paragraphs(std::string_view description) {
  std::string out = ".PP\n";
  bool in_example = false;
  report::for_each_line(trim(description), [&](std::string_view line) {
    if (line.starts_with(' ') != in_example) {
      in_example = !in_example;
      out += in_example ? ".EX\n" : ".EE\n";
    }
    out += line.empty() ? ".PP\n" : line_of(line);
  });
  return in_example ? out + ".EE\n" : out;
}

std::string section_of(const Command& command) {
  std::string out = cat(".SS wavesim ", command.name, '\n', paragraphs(command.description));
  for (const Option& option : command.options) out += entry(spelling_of(option), option.help);
  return out;
}

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string out = cat(R"(.TH WAVESIM 1 "" "wavesim )", api::kVersion, "\" \"User Commands\"\n",
                        ".nh\n.ad l\n.SH NAME\nwavesim \\- ", line_of(kTagline), ".SH SYNOPSIS\n");
  for (const Command& command : commands) {
    out += cat(".B wavesim ", command.name, "\n[OPTIONS] ", line_of(command.operands), ".br\n");
  }
  out += cat(".B wavesim\n", line_of("--help | --version | --generate man|bash|zsh"));
  out += ".SH DESCRIPTION\n";
  out +=
      line_of("AMD GPUs leave many dependencies to software: a missing s_nop or s_waitcnt gives");
  out += line_of("wrong numbers and no message. wavesim finds such hazards without a GPU.");
  for (const Command& command : commands) out += entry(command.name, command.summary);
  out += ".SH COMMANDS\n";
  for (const Command& command : commands) out += section_of(command);
  out += ".SH EXIT STATUS\n";
  for (size_t status = 0; status < kStatusMeanings.size(); ++status) {
    out += entry(cat(status), kStatusMeanings[status]);
  }
  out += cat(".SH ENVIRONMENT\n", entry("NO_COLOR", "If set, a terminal gets no colour"));
  return out + ".SH SEE ALSO\n.BR llvm\\-mc (1),\n.BR llvm\\-objdump (1),\n.BR llvm\\-mca (1)\n";
}

}  // namespace wavesim::cli
