#include "api/check/result.h"

namespace wavesim::api {
namespace {

void operator+=(Coverage& sum, const Coverage& part) {
  sum.total += part.total;
  sum.whole += part.whole;
}

}  // namespace

void CheckSummary::add(const ProgramResult& result) {
  switch (result.state) {
    case ProgramResult::State::checked: ++programs; break;
    case ProgramResult::State::skipped: ++skipped; break;
    case ProgramResult::State::failed: ++failed; break;
  }
  if (result.state == ProgramResult::State::skipped) ++skips[result.skip];
  instructions += result.instructions;
  gaps += std::ssize(result.gaps);
  silenced += result.silenced;
  known += result.known;
  kernels += result.kernels;
  functions += result.functions;
  lds += result.lds;
  for (const Diagnostic& diagnostic : result.diagnostics) {
    findings.add(diagnostic.finding.severity);
    by_rule[diagnostic.finding.rule].add(diagnostic.finding.severity);
  }
}

Status CheckSummary::status() const {
  if (failed != 0) return Status::bad_input;
  if (findings[Severity::error] != 0) return Status::hazard;
  return complete() ? Status::clean : Status::incomplete;
}

}  // namespace wavesim::api
