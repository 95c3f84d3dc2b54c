#include "cli/check/verdict.h"

namespace wavesim::cli::check {
namespace {

void operator+=(Coverage& sum, const Coverage& part) {
  sum.total += part.total;
  sum.whole += part.whole;
}

}  // namespace

std::string skip_note(const Verdict& verdict) {
  constexpr std::string_view kError = ": error: ";
  std::string note = verdict.reason;
  const size_t at = note.rfind(kError);
  return at == std::string::npos ? note : note.replace(at, kError.size(), ": note: skipped: ");
}

void Summary::add(const Verdict& verdict) {
  switch (verdict.state) {
    case Verdict::State::checked: ++programs; break;
    case Verdict::State::skipped: ++skipped; break;
    case Verdict::State::failed: ++failed; break;
  }
  if (verdict.state == Verdict::State::skipped) ++skips[verdict.skip];
  instructions += verdict.instructions;
  gaps += std::ssize(verdict.gaps);
  silenced += verdict.silenced;
  known += verdict.known;
  kernels += verdict.kernels;
  functions += verdict.functions;
  for (const Diagnostic& diagnostic : verdict.diagnostics) {
    findings.add(diagnostic.finding.severity);
    by_rule[diagnostic.finding.rule].add(diagnostic.finding.severity);
  }
}

Status Summary::status() const {
  if (failed != 0) return Status::bad_input;
  if (findings[isa::Severity::error] != 0) return Status::hazard;
  return complete() ? Status::clean : Status::incomplete;
}

}  // namespace wavesim::cli::check
