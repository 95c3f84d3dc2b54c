#include "sim/model.h"

#include <algorithm>
#include <utility>

#include "isa/target.h"

namespace wavesim::sim {
namespace {

void add_contact(Profile& profile, const Pattern& pattern, ScoreboardSet Contacts::* side,
                 ScoreboardSet board) {
  if (!profile.traits.has(pattern.trait)) return;
  profile.any.*side |= board;
  if (!pattern.has_operands) {
    profile.bare.*side |= board;
    return;
  }
  for (size_t kind = 0; kind < kOperandKinds; ++kind) {
    if (pattern.operands[kind]) profile.operands[kind].*side |= board;
  }
}

void add_mechanism(Profile& profile, const Mechanism& mechanism, size_t id) {
  const ScoreboardSet board = set_of(id);
  if (mechanism.conflicts.empty()) {
    if (profile.traits.has(mechanism.opener.pattern.trait)) profile.faulty |= board;
    return;
  }
  add_contact(profile, mechanism.opener.pattern, &Contacts::opens, board);
  for (size_t i = 0; i < mechanism.conflicts.size(); ++i) {
    const Pattern& pattern = mechanism.conflicts[i].pattern;
    const Conflict& row = mechanism.row->exposes[i];
    add_contact(profile, pattern, &Contacts::exposed, board);
    if (profile.traits.has(pattern.trait) && row.opens.empty() && !row.closes) {
      profile.victim |= board;
    }
  }
  for (const Mechanism::Step& reordering : mechanism.reorderings) {
    if (profile.traits.has(reordering.pattern.trait)) profile.reorderings |= board;
  }
  for (size_t i = 0; i < mechanism.releases.size(); ++i) {
    const Mechanism::Step& release = mechanism.releases[i];
    if (!profile.traits.has(release.pattern.trait)) continue;
    profile.follows |= board;
    profile.releases_followed[id] |= 1U << i;
    if (release.depth == 1 && release.caveat == 0) profile.ends |= board;
  }
}

bool is_allowed(const Scoreboard& row, const isa::Target& target, Scope scope, bool expert) {
  if (!(row.counters ? scope.counters : scope.spacing)) return false;
  switch (row.when) {
    case Scoreboard::When::replay: return target.may_replay();
    case Scoreboard::When::expert: return expert;
    default: return true;
  }
}

}  // namespace

Model::Model(Machine machine) : machine_(std::move(machine)), wiring_(machine_, traits_) {
  std::vector<const Scoreboard*> rows;
  for (const auto* section : {&machine_.queues, &machine_.errata}) {
    for (const Scoreboard& row : *section) rows.push_back(&row);
  }
  for (const Scoreboard* row : rows) compile(*row, rows);
}

void Model::compile(const Scoreboard& row, const std::vector<const Scoreboard*>& rows) {
  if (row.when == Scoreboard::When::expert) expert_boards_ |= set_of(mechanisms_.size());
  if (row.open_at_entry) entry_boards_ |= set_of(mechanisms_.size());
  if (row.open_after_call) call_boards_ |= set_of(mechanisms_.size());
  Mechanism& mechanism = mechanisms_.emplace_back();
  mechanism.row = &row;
  mechanism.is_mark =
      row.open_after_call && std::ranges::count(row.exposes, "", &Conflict::opens) == 0;
  mechanism.opener = {Pattern(row.match, traits_), add_caveat(row.doubted)};

  const isa::Family family = isa::parse_target(machine_.target).family();
  for (const ReleaseCondition& release : row.done) {
    Mechanism::Step& step = mechanism.releases.emplace_back();
    step.pattern.trait = traits_.add_with_operands(release.followers);
    step.caveat = add_caveat(release.doubted);
    step.depth = release.after == 0 && release.counter ? isa::capacity_of(*release.counter, family)
                                                       : release.after;
  }
  for (const Reordering& reordering : row.unordered_by) {
    mechanism.reorderings.push_back(
        {Pattern({reordering.instructions}, traits_), add_caveat(reordering.doubted)});
    if (reordering.lingers && !reordering.doubted.empty()) {
      mechanism.lingering_caveat = mechanism.reorderings.back().caveat;
    }
  }
  for (const Conflict& conflict : row.exposes) {
    Mechanism::Step step{Pattern(conflict.match, traits_), add_caveat(conflict.doubted)};
    if (!conflict.opens.empty()) {
      step.next = std::ranges::find(rows, conflict.opens, &Scoreboard::name) - rows.begin();
      mechanism.opens |= set_of(step.next);
    }
    if (conflict.apart) apart_boards_ |= set_of(mechanisms_.size() - 1);
    if (conflict.address != Conflict::Address::any)
      address_boards_ |= set_of(mechanisms_.size() - 1);
    mechanism.conflicts.push_back(step);
  }
}

Caveat Model::add_caveat(const std::string& text) {
  if (text.empty()) return 0;
  caveats_.push_back(text);
  return caveats_.size() - 1;
}

const Profile& Model::profile_of(const isa::Instruction& instruction) {
  const auto [entry, is_new] = kinds_.try_emplace(instruction.classes);
  Kind& kind = entry->second;
  if (is_new) kind.open = traits_.settle(instruction.classes, kind.settled);

  Traits traits = kind.settled;
  for (const Trait trait : kind.open) {
    if (traits_.holds(trait, instruction)) traits.add(trait);
  }
  for (const Profile* profile : kind.profiles) {
    if (profile->traits == traits) return *profile;
  }
  return *kind.profiles.emplace_back(&build_profile(traits));
}

const Profile& Model::build_profile(const Traits& traits) {
  const auto [entry, is_new] = profiles_.try_emplace(traits);
  Profile& profile = entry->second;
  if (!is_new) return profile;

  profile.traits = traits;
  profile.ports.fill(kNoPort);
  for (size_t port = 0; port < wiring_.patterns().size(); ++port) {
    const Pattern& pattern = wiring_.patterns()[port];
    if (!traits.has(pattern.trait)) continue;
    for (size_t kind = 0; kind < kOperandKinds; ++kind) {
      if (pattern.operands[kind]) profile.ports[kind] = port;
    }
  }

  for (size_t id = 0; id < mechanisms_.size(); ++id) add_mechanism(profile, mechanisms_[id], id);
  return profile;
}

// Most errata need an instruction that most programs lack, and then cost nothing.
ScoreboardSet Model::live_boards(ScoreboardSet allowed, ScoreboardSet victims) const {
  ScoreboardSet live = allowed & victims;
  for (ScoreboardSet before = 0; before != live;) {
    before = live;
    for_each_member(allowed & ~live, [&](ScoreboardId board) {
      if ((mechanisms_[board].opens & live) != 0) live |= set_of(board);
    });
  }
  return live;
}

Workload Model::prepare(const Program& program, Scope scope) {
  Workload workload{.program = &program, .ports = scope.spacing && !machine_.ports.empty()};
  workload.profiles.reserve(program.size());
  ScoreboardSet victims = 0;
  bool expert = false;
  for (const isa::Instruction& instruction : program.code) {
    const Profile& profile = profile_of(instruction);
    workload.profiles.push_back(&profile);
    victims |= profile.victim | profile.faulty;
    expert |= instruction.is(isa::Class::expert_on);
  }
  ScoreboardSet allowed = 0;
  for (size_t id = 0; id < mechanisms_.size(); ++id) {
    if (is_allowed(*mechanisms_[id].row, program.target, scope, expert)) allowed |= set_of(id);
  }
  workload.boards = live_boards(allowed, victims);
  return workload;
}

}  // namespace wavesim::sim
