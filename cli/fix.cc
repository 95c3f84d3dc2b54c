#include <algorithm>
#include <array>
#include <vector>

#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/finding_text.h"
#include "cli/input.h"
#include "cli/rewrite_output.h"
#include "hazards/checker.h"
#include "hazards/inserter.h"
#include "hazards/needless.h"
#include "hazards/table.h"
#include "isa/text.h"
#include "traces/rewrite.h"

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

std::string summary_of(const std::vector<isa::Edit>& edits) {
  using enum isa::Edit::Kind;
  const auto count = [&](isa::Edit::Kind kind) {
    return std::ranges::count(edits, kind, &isa::Edit::kind);
  };
  std::vector<std::string> parts;
  for (const auto& [verb, number] :
       {std::pair("added ", count(insert_before) + count(insert_after)),
        std::pair("changed ", count(replace)), std::pair("removed ", count(remove))}) {
    if (number != 0) parts.push_back(verb + isa::counted(number, "instruction"));
  }
  return parts.empty() ? "nothing to change" : isa::join(parts, ", ");
}

// The findings in the new text, which may be only those that padding cannot cure.
std::vector<isa::Finding> recheck(const isa::Program& program,
                                  const std::vector<isa::Finding>& incurable,
                                  const hazards::Rulebook& rulebook, isa::Scope scope) {
  std::vector<isa::Finding> findings = hazards::check(program, rulebook, scope);
  for (const isa::Finding& finding : findings) {
    if (std::ranges::find(incurable, finding.rule, &isa::Finding::rule) != incurable.end())
      continue;
    throw isa::InputError(
        program.files[0], 0,
        isa::cat("nothing was written: the padded text still breaks rule ", finding.rule, " at `",
                 program.places[finding.consumer].text, "`, which is a fault in wavesim"));
  }
  return findings;
}

Status run_fix(const Arguments& arguments, const Console& console) {
  const hazards::Table table = table_of(arguments);
  const traces::Input before = load_for_rewrite(arguments);
  const hazards::Rulebook rulebook(table, before.program.target);
  const isa::Scope scope = scope_of(arguments);

  isa::Draft draft(before.program);
  std::vector<isa::Finding> incurable = hazards::pad(draft, rulebook, scope);
  if (arguments.has("trim")) hazards::trim(draft, rulebook, scope);
  const traces::Input after = traces::rewrite(before, draft);
  incurable = recheck(after.program, incurable, rulebook, scope);
  write_rewritten(before, after, arguments, console);

  for (const isa::Finding& finding : incurable)
    print_finding(console.err, after.program, finding, false);
  const bool is_complete = report_gaps(before.program, console);
  console.err << printable(before.name()) << ": " << summary_of(draft.edits());
  if (!incurable.empty())
    console.err << "; padding cannot cure " << isa::counted(std::ssize(incurable), "finding");
  console.err << (is_complete ? "\n" : "; not all of the code could be checked\n");
  return status_of(incurable, is_complete);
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
