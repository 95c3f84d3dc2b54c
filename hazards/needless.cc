// Takes all padding away, then gives back what the rules ask for, where it stood. The checker has
// the last word, so this holds for any table and any type of row.
#include "hazards/needless.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "hazards/analysis.h"
#include "hazards/kept_padding.h"
#include "isa/text.h"

namespace wavesim::hazards {
namespace {

using isa::cat;
using isa::Class;
using isa::Counter;
using isa::Edit;
using isa::Index;
using isa::Instruction;

constexpr int kMostRounds = 40;

// What is left of one padding instruction.
struct Share {
  int wait_states = 0;  // Any instruction that stays gives at least 1.
  isa::Waits waits;

  static Share whole(const Instruction& padding) { return {padding.wait_states, padding.waits}; }
  bool operator==(const Share&) const = default;
};

class Trimmer {
 public:
  Trimmer(const isa::Program& program, const Rulebook& rulebook, isa::Scope scope)
      : program_(program), rules_(rulebook.rules()) {
    Subject subject(program, rules_, Purpose::removal);
    const std::vector<bool> kept = find_kept_padding(program, subject.flow);
    for (Index at = 0; at < program.size(); ++at) {
      const Instruction& instruction = program.code[at];
      const bool spaces = instruction.is_any({Class::nop, Class::v_nop, Class::depctr});
      const bool counts = instruction.is(Class::wait) && instruction.operands().empty() &&
                          spell_waits(instruction.waits, program.target.family()).size() <= 1;
      if (!kept[at] && ((spaces && scope.spacing) || (counts && scope.counters))) shares_[at] = {};
    }
    if (shares_.empty()) return;
    const isa::Draft untouched(program);
    for (const Violation& violation : find_violations(subject, {})) {
      // That wait is too weak, not needless.
      if (!violation.is_remedy_after) shares_.erase(violation.short_wait);
      int& shortfall = tolerated_[identity_of(violation, untouched)];
      shortfall = std::max(shortfall, shortfall_of(violation));
    }
  }

  // Those that can go or shrink.
  std::vector<Edit> find_edits() {
    for (int round = 0; round < kMostRounds; ++round) {
      if (shares_.empty() || is_safe()) return edits();
    }
    return {};
  }

 private:
  using Identity = std::tuple<const Rule*, Index, Index>;

  static Identity identity_of(const Violation& violation, const isa::Draft& draft) {
    const bool has_producer = violation.producer != isa::kNoIndex;
    return {violation.rule, has_producer ? draft.origin_of(violation.producer) : isa::kNoIndex,
            violation.is_remedy_after ? isa::kNoIndex : draft.origin_of(violation.consumer)};
  }

  static int shortfall_of(const Violation& violation) {
    return violation.counter ? 1 : violation.required - violation.actual;
  }

  std::optional<int> tolerance_for(const Violation& violation, const isa::Draft& draft) const {
    const auto known = tolerated_.find(identity_of(violation, draft));
    return known == tolerated_.end() ? std::nullopt : std::optional(known->second);
  }

  std::vector<Edit> edits() const {
    std::vector<Edit> all;
    for (const auto& [at, share] : shares_) {
      const Instruction& padding = program_.code[at];
      if (share == Share::whole(padding)) continue;
      if (share.wait_states == 0) {
        all.push_back({Edit::Kind::remove, at});
      } else if (padding.is(Class::nop)) {
        all.push_back({Edit::Kind::replace, at, spell_nops(share.wait_states, program_.target)[0]});
      } else {
        all.push_back(
            {Edit::Kind::replace, at, spell_waits(share.waits, program_.target.family())[0]});
      }
    }
    return all;
  }

  // Otherwise gives some padding back.
  bool is_safe() {
    isa::Draft draft(program_);
    draft.apply(edits());
    Subject subject(draft.program(), rules_, Purpose::removal);
    std::vector<Violation> violations = find_violations(subject, {});
    std::erase_if(violations, [&](const Violation& violation) {
      const std::optional<int> tolerated = tolerance_for(violation, draft);
      return tolerated && shortfall_of(violation) <= *tolerated;
    });
    // A wait that comes back also spaces, so waits go first.
    const auto is_wait_due = [](const Violation& violation) {
      return !violation.remedy.waits.empty();
    };
    const bool waits_are_due = std::ranges::any_of(violations, is_wait_due);
    const std::map<Index, Share> before = shares_;
    for (const Violation& violation : violations) {
      if (is_wait_due(violation) != waits_are_due) continue;
      give_back(violation, tolerance_for(violation, draft).value_or(0),
                instructions_between(violation, draft), before);
    }
    if (shares_ == before) {
      for (const Violation& violation : violations) give_up(draft.origin_of(violation.consumer));
      if (shares_ == before && !violations.empty()) shares_.clear();
    }
    return violations.empty();
  }

  // In the original program, along the violation's path.
  std::vector<Index> instructions_between(const Violation& violation,
                                          const isa::Draft& draft) const {
    const isa::Program& edited = draft.program();
    std::vector<Index> between;
    const auto add_run = [&](Index first, Index end) {
      for (Index at = first; at < end; ++at) between.push_back(at);
    };
    // Padding that was removed from just above an instruction is on the way to it.
    const auto start_of = [&](Index at) { return at == 0 ? 0 : draft.origin_of(at - 1) + 1; };
    Index next = violation.producer == isa::kNoIndex
                     ? start_of(edited.routine_of(violation.consumer).first)
                     : draft.origin_of(violation.producer) + 1;
    for (const Index branch : violation.path) {
      add_run(next, draft.origin_of(branch) + 1);
      const Index target = program_.code[draft.origin_of(branch)].target;
      next = target != isa::kNoIndex ? target : program_.size();
    }
    Index end = draft.origin_of(violation.consumer);
    if (violation.is_remedy_after) {
      do ++end;
      while (shares_.contains(end));
    }
    add_run(next, end);
    return between;
  }

  void give_back(const Violation& violation, int tolerated, const std::vector<Index>& between,
                 const std::map<Index, Share>& before) {
    if (!violation.remedy.waits.empty()) {
      for (size_t i = 0; i < isa::kCounterCount; ++i) {
        const auto counter = static_cast<Counter>(i);
        if (violation.counter ? counter != *violation.counter
                              : !violation.remedy.waits.has(counter))
          continue;
        if (!give_back_wait(counter, violation.counter ? violation.required : 0, between)) {
          for (const Index at : between) restore(at);
        }
      }
    } else if (violation.remedy.lines.empty()) {
      give_back_spacing(shortfall_of(violation) - tolerated, between, before);
    } else {
      for (const Index at : between) restore(at);
    }
  }

  // Restores the first wait that proves the producer done. Operations issued after a wait do not
  // count for it.
  bool give_back_wait(Counter counter, int limit_at_consumer, const std::vector<Index>& between) {
    std::optional<std::pair<Index, int>> choice;
    int limit = limit_at_consumer;
    for (size_t step = between.size(); step-- > 0;) {
      const Index at = between[step];
      const Instruction& instruction = program_.code[at];
      if (shares_.contains(at) && instruction.waits[counter] <= limit) choice = {at, limit};
      if (may_count_on(counter, instruction)) limit = std::max(limit - 1, 0);
    }
    if (!choice) return false;
    Share& share = shares_[choice->first];
    share.wait_states = 1;
    share.waits.tighten(counter, choice->second);
    return true;
  }

  bool may_count_on(Counter counter, const Instruction& instruction) const {
    const auto counts = [&](const InFlightRow& row) {
      return row.in_flight->counter == counter && row.ordered_with.matches(instruction);
    };
    const auto counts_for_pattern = [&](const PatternRow& row) {
      return row.pattern->counter == counter && row.counted.matches(instruction);
    };
    return std::ranges::any_of(rules_.in_flight, counts) ||
           std::ranges::any_of(rules_.patterns, counts_for_pattern);
  }

  // Nops come back before other padding, the last first, as it serves the most producers.
  void give_back_spacing(int missing, const std::vector<Index>& between,
                         const std::map<Index, Share>& before) {
    for (const Index at : between) {
      if (shares_.contains(at)) missing -= shares_[at].wait_states - before.at(at).wait_states;
    }
    for (const bool nops : {true, false}) {
      for (auto at = between.rbegin(); at != between.rend() && missing > 0; ++at) {
        const Instruction& padding = program_.code[*at];
        if (!shares_.contains(*at) || padding.is(Class::nop) != nops) continue;
        Share& share = shares_[*at];
        const int more = std::min(missing, padding.wait_states - share.wait_states);
        if (share.wait_states == 0) share.waits = padding.waits;
        share.wait_states += more;
        missing -= more;
      }
    }
  }

  void restore(Index at) {
    if (shares_.contains(at)) shares_[at] = Share::whole(program_.code[at]);
  }

  // For a violation whose path gave nothing back: leaves its whole routine alone.
  void give_up(Index at) {
    const isa::Routine& routine = program_.routine_of(at);
    shares_.erase(shares_.lower_bound(routine.first), shares_.lower_bound(routine.end));
  }

  const isa::Program& program_;
  const CompiledRules& rules_;
  std::map<Index, Share> shares_;
  std::map<Identity, int> tolerated_;  // What the program breaks as it stands, and by how much.
};

isa::Finding note_for(const Edit& edit, const Instruction& padding) {
  const bool is_wait = padding.is_any({Class::wait, Class::depctr});
  const bool goes = edit.kind == Edit::Kind::remove;
  const std::string_view what = is_wait ? "this wait" : "this padding";
  return {.rule = is_wait ? "needless-wait" : "needless-nop",
          .kind = isa::HazardKind::order,
          .severity = isa::Severity::note,
          .consumer = edit.at,
          .message = cat(what, goes      ? " guards nothing"
                               : is_wait ? " is stricter than it needs to be"
                                         : " is longer than it needs to be"),
          .remedy = goes ? "remove this line" : cat("replace it with `", edit.text, '`')};
}

}  // namespace

std::vector<Needless> find_needless(const isa::Program& program, const Rulebook& rulebook,
                                    isa::Scope scope) {
  std::vector<Needless> found;
  for (Edit& edit : Trimmer(program, rulebook, scope).find_edits()) {
    found.push_back({note_for(edit, program.code[edit.at]), std::move(edit)});
  }
  return found;
}

void trim(isa::Draft& draft, const Rulebook& rulebook, isa::Scope scope) {
  draft.apply(Trimmer(draft.program(), rulebook, scope).find_edits());
}

}  // namespace wavesim::hazards
