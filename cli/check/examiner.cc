#include "cli/check/examiner.h"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "cli/check/savings.h"
#include "cli/check/silence.h"
#include "hazards/checker.h"
#include "traces/debug_lines.h"

namespace wavesim::cli::check {
namespace {

void note_coverage(const isa::Program& program, Verdict& verdict) {
  std::set<const isa::Routine*> broken;
  for (const isa::Gap& gap : selected_gaps(program)) {
    verdict.gaps.push_back(describe(program, gap));
    if (gap.at < program.size()) broken.insert(&program.routine_of(gap.at));
  }
  for (const isa::Routine& routine : program.routines) {
    if (!routine.selected) continue;
    Coverage& coverage = routine.entry == isa::Entry::kernel ? verdict.kernels : verdict.functions;
    ++coverage.total;
    if (!broken.contains(&routine)) ++coverage.whole;
  }
  verdict.instructions = selected_instructions(program);
}

}  // namespace

Verdict Examiner::examine(traces::Input input) {
  const hazards::Rulebook& rulebook = rulebook_for(input.program.target);
  Silencer silencer(input);
  const std::vector<isa::Finding> findings = hazards::check(
      input.program, rulebook, scope_, std::bind_front(&Silencer::silences, &silencer));
  if (!findings.empty() || !input.program.gaps.empty() || notes_needless_) {
    traces::add_source_lines(input);
  }
  Verdict verdict = {.target = input.program.target.name()};
  for (const isa::Finding& finding : findings) {
    verdict.diagnostics.push_back(describe(input.program, finding));
  }
  if (notes_needless_) note_needless(input.program, rulebook, verdict.diagnostics);

  verdict.silenced = std::erase_if(verdict.diagnostics, [&](const Diagnostic& diagnostic) {
    return silencer.silences(diagnostic.finding.consumer, diagnostic.finding.rule);
  });
  note_coverage(input.program, verdict);
  return verdict;
}

void Examiner::note_needless(const isa::Program& program, const hazards::Rulebook& rulebook,
                             std::vector<Diagnostic>& diagnostics) const {
  const std::vector<hazards::Needless> needless = hazards::find_needless(program, rulebook, scope_);
  const auto savings = cycles_saved(program, needless);
  for (size_t i = 0; i < needless.size(); ++i) {
    diagnostics.emplace_back(describe(program, needless[i].note)).cycles_saved = savings[i];
  }
  std::ranges::sort(diagnostics, {}, [](const Diagnostic& diagnostic) {
    return std::tie(diagnostic.finding.consumer, diagnostic.finding.rule);
  });
}

const hazards::Rulebook& Examiner::rulebook_for(const isa::Target& target) {
  const std::string key = isa::cat(target.name(), ' ', target.wave_size);
  const std::scoped_lock lock(mutex_);
  return rulebooks_.try_emplace(key, table_, target).first->second;
}

}  // namespace wavesim::cli::check
