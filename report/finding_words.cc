#include "report/finding_words.h"

#include "isa/text.h"

namespace wavesim::report {
namespace {

using isa::cat;

std::string wait_of(const api::Diagnostic& diagnostic, int limit) {
  return cat(diagnostic.counter, '(', limit, ')');
}

}  // namespace

std::string producer_note(const api::Diagnostic& diagnostic) {
  const isa::Finding& finding = diagnostic.finding;
  std::string note = "the hazard starts here";
  if (!finding.registers.empty() && finding.kind != isa::HazardKind::order) {
    note = cat(name_of(finding.registers),
               finding.kind == isa::HazardKind::war ? " is read here" : " is written here");
  }
  if (finding.counter) return cat(note, "; ", wait_of(diagnostic, finding.required), " is due");
  // A chip bug that one particular instruction cures is no matter of distance.
  const bool by_distance = finding.remedy.find("s_nop") != std::string::npos;
  if (!by_distance || finding.required <= finding.actual) return note;
  return cat(note, "; ", isa::counted(finding.required, "wait state"), " due, ", finding.actual,
             " present");
}

std::string short_wait_note(const api::Diagnostic& diagnostic) {
  const isa::Finding& finding = diagnostic.finding;
  if (!finding.counter) return "this wait falls short";
  // What was issued after this wait has loosened the one that is due.
  if (finding.actual <= finding.required) {
    return cat("this waits for ", wait_of(diagnostic, finding.actual),
               ", which is too loose this early: fewer operations have followed the producer");
  }
  return cat("this waits for ", wait_of(diagnostic, finding.actual), ", but ",
             wait_of(diagnostic, finding.required), " is due");
}

std::string remedy_note(const api::Diagnostic& diagnostic) {
  const std::string& remedy = diagnostic.finding.remedy;
  if (!diagnostic.cycles_saved) return remedy;
  return cat(remedy, remedy.empty() ? "" : "; ", "saves ",
             isa::counted(*diagnostic.cycles_saved, "cycle"), " in the simulator");
}

std::string macro_note(const api::MacroCall& call) {
  return cat("expanded from '", call.macro, "' here");
}

}  // namespace wavesim::report
