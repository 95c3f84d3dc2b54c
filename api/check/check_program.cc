#include "api/check/check_program.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "api/check/cycles_saved.h"
#include "api/ignore_comments.h"
#include "api/races.h"
#include "asm/object/debug_lines.h"
#include "hazards/checker.h"

namespace wavesim::api {
namespace {

void count_routines(const wavesim::Program& program, ProgramResult& result) {
  std::set<const Routine*> broken;
  for (const wavesim::Gap& gap : program.gaps) {
    if (gap.at < program.size()) broken.insert(&program.routine_of(gap.at));
  }
  for (const Routine& routine : program.routines) {
    if (!routine.selected) continue;
    Coverage& coverage = routine.entry == Entry::kernel ? result.kernels : result.functions;
    ++coverage.total;
    if (!broken.contains(&routine)) ++coverage.whole;
  }
}

void note_needless(const wavesim::Program& program, const hazards::Rulebook& rulebook, Scope scope,
                   std::vector<Diagnostic>& diagnostics) {
  const std::vector<hazards::Needless> needless = hazards::find_needless(program, rulebook, scope);
  const auto saved = cycles_saved(program, needless);
  for (size_t i = 0; i < needless.size(); ++i) {
    diagnostics.emplace_back(describe(program, needless[i].note)).cycles_saved = saved[i];
  }
  std::ranges::sort(diagnostics, {}, [](const Diagnostic& diagnostic) {
    return std::tie(diagnostic.finding.consumer, diagnostic.finding.rule);
  });
}

}  // namespace

ProgramResult check_program(assembly::Input input, const hazards::Rulebook& rulebook,
                            const CheckOptions& options) {
  IgnoreComments comments(input);
  const auto is_silenced = [&](isa::Index at, std::string_view rule) {
    return options.obey_ignore_comments && comments.silences(at, rule);
  };
  const std::vector<Finding> findings =
      hazards::check(input.program, rulebook, options.scope, is_silenced);
  if (!findings.empty() || !input.program.gaps.empty() || options.needless) {
    assembly::add_source_lines(input);
  }
  ProgramResult result{verdict_of(input.program, findings)};
  if (options.needless) note_needless(input.program, rulebook, options.scope, result.diagnostics);
  result.silenced = std::erase_if(result.diagnostics, [&](const Diagnostic& diagnostic) {
    return is_silenced(diagnostic.finding.consumer, diagnostic.finding.rule);
  });
  result.silenced +=
      add_faults(input, {options.execution, options.launch, options.obey_ignore_comments}, result);
  count_routines(input.program, result);
  return result;
}

}  // namespace wavesim::api
