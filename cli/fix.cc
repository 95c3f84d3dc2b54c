#include <vector>

#include "api/repair.h"
#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/finding_text.h"
#include "cli/input.h"
#include "cli/rewrite_output.h"
#include "hazards/table.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

constexpr std::string_view kDescription =
    R"(Writes the same text with the least padding added: s_nop, waits on memory counters, and the
like. Warnings are padded too. Every other byte stays as it is, and the result is read back and
checked before it is written. Numeric branches, s_clause and s_delay_alu follow the edits.

Where padding would fall inside a macro, across a literal offset from the PC or in a binary,
nothing is written. --expand gives flat, labelled assembly that can be edited.

  wavesim fix kernel.s -o fixed.s
  wavesim fix --trim --diff kernel.s
  wavesim fix --expand kernel.hsaco -o kernel.s)";

std::string summary_of(const api::Repair& repair) {
  std::vector<std::string> parts;
  for (const auto& [verb, number] :
       {std::pair("added ", repair.added), std::pair("changed ", repair.changed),
        std::pair("removed ", repair.removed)}) {
    if (number != 0) parts.push_back(verb + isa::counted(number, "instruction"));
  }
  return parts.empty() ? "nothing to change" : isa::join(parts, ", ");
}

Status run_fix(const Arguments& arguments, const Console& console) {
  const hazards::Table table = table_of(arguments);
  const traces::Input before = load_for_rewrite(arguments);
  const api::Repair repair = api::repair(before, hazards::Rulebook(table, before.program.target),
                                         scope_of(arguments), arguments.has("trim"));
  write_rewritten(before, repair.result, arguments, console);

  const isa::Program& after = repair.result.program;
  for (const isa::Finding& finding : repair.findings)
    print_finding(console.err, after, finding, false);
  for (const std::string& note : repair.notes) console.err << printable(note) << '\n';
  const bool is_complete = report_gaps(after, console);
  if (arguments.has("trim")) report_builds(before, repair.builds, console);
  console.err << printable(before.name()) << ": " << summary_of(repair);
  if (!repair.findings.empty()) {
    console.err << "; padding cannot cure " << isa::counted(std::ssize(repair.findings), "finding");
  }
  console.err << (is_complete ? "\n" : "; not all of the code could be checked\n");
  return status_of(repair.findings, is_complete);
}

}  // namespace

Command fix_command() {
  constexpr Option kTrim = {"trim", "",
                            "Also remove or loosen padding that the rules do not ask for"};
  return {"fix",
          "FILE",
          "Add the least padding that makes the code safe",
          kDescription,
          all_of({rewrite_options(), {kTrim, kRulesOption, kOnlyOption}, input_options()}),
          run_fix};
}

}  // namespace wavesim::cli
