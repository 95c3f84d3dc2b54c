#include "sim/model.h"

#include <algorithm>
#include <utility>

#include "isa/target.h"

namespace wavesim::sim {
namespace {

void add_contact(Profile& profile, const Pattern& pattern, HoldSet Contacts::* side, HoldSet hold) {
  if (!profile.traits.has(pattern.trait)) return;
  profile.any.*side |= hold;
  if (!pattern.has_operands) {
    profile.bare.*side |= hold;
    return;
  }
  for (size_t kind = 0; kind < kOperandKinds; ++kind) {
    if (pattern.operands[kind]) profile.operands[kind].*side |= hold;
  }
}

void add_mechanism(Profile& profile, const Mechanism& mechanism, size_t id) {
  const HoldSet hold = set_of(id);
  if (mechanism.exposures.empty()) {
    if (profile.traits.has(mechanism.opener.pattern.trait)) profile.faulty |= hold;
    return;
  }
  add_contact(profile, mechanism.opener.pattern, &Contacts::opens, hold);
  for (size_t i = 0; i < mechanism.exposures.size(); ++i) {
    const Pattern& pattern = mechanism.exposures[i].pattern;
    const Exposure& row = mechanism.row->exposes[i];
    add_contact(profile, pattern, &Contacts::exposed, hold);
    if (profile.traits.has(pattern.trait) && row.opens.empty() && !row.closes) {
      profile.victim |= hold;
    }
  }
  for (const Mechanism::Step& disorder : mechanism.disorders) {
    if (profile.traits.has(disorder.pattern.trait)) profile.disorders |= hold;
  }
  for (size_t i = 0; i < mechanism.proofs.size(); ++i) {
    const Mechanism::Step& proof = mechanism.proofs[i];
    if (!profile.traits.has(proof.pattern.trait)) continue;
    profile.follows |= hold;
    profile.proofs_followed[id] |= 1U << i;
    if (proof.depth == 1 && proof.doubt == 0) profile.ends |= hold;
  }
}

bool is_allowed(const Hold& row, const isa::Target& target, isa::Scope scope, bool expert) {
  if (!(row.counters ? scope.counters : scope.spacing)) return false;
  switch (row.when) {
    case Hold::When::replay: return target.may_replay();
    case Hold::When::expert: return expert;
    default: return true;
  }
}

}  // namespace

Model::Model(Machine machine) : machine_(std::move(machine)), wiring_(machine_, traits_) {
  std::vector<const Hold*> rows;
  for (const auto* section : {&machine_.queues, &machine_.errata}) {
    for (const Hold& row : *section) rows.push_back(&row);
  }
  for (const Hold* row : rows) compile(*row, rows);
}

void Model::compile(const Hold& row, const std::vector<const Hold*>& rows) {
  if (row.when == Hold::When::expert) expert_holds_ |= set_of(mechanisms_.size());
  if (row.open_at_entry) entry_holds_ |= set_of(mechanisms_.size());
  if (row.open_after_call) call_holds_ |= set_of(mechanisms_.size());
  Mechanism& mechanism = mechanisms_.emplace_back();
  mechanism.row = &row;
  mechanism.is_mark =
      row.open_after_call && std::ranges::count(row.exposes, "", &Exposure::opens) == 0;
  mechanism.opener = {Pattern(row.match, traits_), add_doubt(row.doubted)};

  const isa::Family family = isa::parse_target(machine_.target).family();
  for (const Proof& proof : row.done) {
    Mechanism::Step& step = mechanism.proofs.emplace_back();
    step.pattern.trait = traits_.add_with_operands(proof.followers);
    step.doubt = add_doubt(proof.doubted);
    step.depth =
        proof.after == 0 && proof.counter ? isa::capacity_of(*proof.counter, family) : proof.after;
  }
  for (const Disorder& disorder : row.unordered_by) {
    mechanism.disorders.push_back(
        {Pattern({disorder.instructions}, traits_), add_doubt(disorder.doubted)});
    if (disorder.lingers && !disorder.doubted.empty()) {
      mechanism.lingering_doubt = mechanism.disorders.back().doubt;
    }
  }
  for (const Exposure& exposure : row.exposes) {
    Mechanism::Step step{Pattern(exposure.match, traits_), add_doubt(exposure.doubted)};
    if (!exposure.opens.empty()) {
      step.next = std::ranges::find(rows, exposure.opens, &Hold::name) - rows.begin();
      mechanism.opens |= set_of(step.next);
    }
    if (exposure.apart) apart_holds_ |= set_of(mechanisms_.size() - 1);
    if (exposure.address != Exposure::Address::any) address_holds_ |= set_of(mechanisms_.size() - 1);
    mechanism.exposures.push_back(step);
  }
}

Doubt Model::add_doubt(const std::string& text) {
  if (text.empty()) return 0;
  doubts_.push_back(text);
  return doubts_.size() - 1;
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
HoldSet Model::live_holds(HoldSet allowed, HoldSet victims) const {
  HoldSet live = allowed & victims;
  for (HoldSet before = 0; before != live;) {
    before = live;
    for_each_member(allowed & ~live, [&](HoldId hold) {
      if ((mechanisms_[hold].opens & live) != 0) live |= set_of(hold);
    });
  }
  return live;
}

Workload Model::prepare(const isa::Program& program, isa::Scope scope) {
  Workload workload{.program = &program, .ports = scope.spacing && !machine_.ports.empty()};
  workload.profiles.reserve(program.size());
  HoldSet victims = 0;
  bool expert = false;
  for (const isa::Instruction& instruction : program.code) {
    const Profile& profile = profile_of(instruction);
    workload.profiles.push_back(&profile);
    victims |= profile.victim | profile.faulty;
    expert |= instruction.is(isa::Class::expert_on);
  }
  HoldSet allowed = 0;
  for (size_t id = 0; id < mechanisms_.size(); ++id) {
    if (is_allowed(*mechanisms_[id].row, program.target, scope, expert)) allowed |= set_of(id);
  }
  workload.holds = live_holds(allowed, victims);
  return workload;
}

}  // namespace wavesim::sim
