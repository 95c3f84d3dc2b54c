#include "api/repair.h"

#include <algorithm>
#include <map>
#include <utility>

#include "hazards/checker.h"
#include "hazards/inserter.h"
#include "hazards/needless.h"
#include "isa/text.h"
#include "traces/builds.h"
#include "traces/rewrite.h"

namespace wavesim::api {
namespace {

using isa::Edit;
using isa::Index;

// Mending a clause or a branch offset can call for more padding, which real code does once.
constexpr int kMaxRounds = 4;

// Padding that counts on the instructions after a producer would fall short in a build that lacks
// some of them. There it counts on none.
std::vector<Edit> padding_for_all_builds(const isa::Program& program, const traces::Builds& builds,
                                         const std::vector<isa::Finding>& findings) {
  std::map<Index, std::pair<isa::Waits, int>> due;
  for (const isa::Finding& finding : findings) {
    if (finding.producer == isa::kNoIndex || finding.producer == finding.consumer) continue;
    const auto conditional = builds.is_conditional.begin();
    const bool is_straight = finding.path.empty() && finding.producer < finding.consumer;
    if (is_straight &&
        std::count(conditional + finding.producer + 1, conditional + finding.consumer, true) == 0) {
      continue;
    }
    auto& [waits, wait_states] = due[finding.consumer];
    if (finding.counter) {
      waits.tighten(*finding.counter, 0);
    } else if (finding.remedy.starts_with("insert `s_nop")) {
      wait_states = std::max(wait_states, finding.required);
    }
  }
  std::vector<Edit> edits;
  for (const auto& [at, padding] : due) {
    for (const auto& lines : {isa::spell_waits(padding.first, program.target.family()),
                              isa::spell_nops(padding.second, program.target)}) {
      for (const std::string& line : lines) edits.push_back({Edit::Kind::insert_before, at, line});
    }
  }
  return edits;
}

void count_edits(const std::vector<Edit>& edits, Repair& repair) {
  for (const Edit& edit : edits) {
    ++(edit.kind == Edit::Kind::replace  ? repair.changed
       : edit.kind == Edit::Kind::remove ? repair.removed
                                         : repair.added);
  }
}

}  // namespace

Repair repair(const traces::Input& input, const hazards::Rulebook& rulebook, isa::Scope scope,
              bool trims) {
  Repair repair{.result = input};
  for (int round = 0;; ++round) {
    const traces::Input before = traces::for_rewrite(repair.result);
    const traces::Builds builds = traces::find_builds(before);
    repair.builds = builds.cause;
    isa::Draft draft(before.program);
    if (!builds.cause.empty()) {
      draft.apply(padding_for_all_builds(before.program, builds,
                                         hazards::check(before.program, rulebook, scope)));
    }
    hazards::pad(draft, rulebook, scope);
    if (trims && round == 0 && builds.cause.empty()) {
      for (const isa::Finding& note : hazards::trim(draft, rulebook, scope)) {
        repair.notes.push_back(isa::cat(
            draft.program().file_of(note.consumer), ':', draft.program().places[note.consumer].line,
            ": note: ", note.message, note.detail.empty() ? "" : "; ", note.detail));
      }
    }
    const std::vector<Edit> edits = draft.edits();
    if (edits.empty()) break;
    if (round == kMaxRounds) {
      throw isa::InputError(before.program.file_of(edits[0].at),
                            before.program.places[edits[0].at].line,
                            "nothing was written: the padding here does not settle, which is a "
                            "fault in wavesim");
    }
    count_edits(edits, repair);
    repair.result = traces::rewrite(before, draft);
  }
  if (*repair.result.text == *input.text) repair.added = repair.changed = repair.removed = 0;
  repair.result = traces::as_assembled(repair.result);
  repair.findings = hazards::check(repair.result.program, rulebook, scope);
  return repair;
}

}  // namespace wavesim::api
