#include "sim/queues.h"

#include <algorithm>
#include <array>

#include "isa/alias.h"
#include "sim/exposure.h"

namespace wavesim::sim {
namespace {

using isa::Class;
using isa::RegisterRange;

constexpr int kMostFollowers = 250;
constexpr std::array<RegisterRange, 3> kGeneralRegisters = {
    {{isa::reg::kSgpr0, isa::reg::kVcc},
     {isa::reg::kVcc, 2},
     {isa::reg::kVgpr0, isa::reg::kCount - isa::reg::kVgpr0}}};

RegisterRange aligned_pairs(RegisterRange range) {
  const int first = range.first & ~1;
  return {static_cast<uint16_t>(first), static_cast<uint16_t>((range.end() + 1 - first) & ~1)};
}

}  // namespace

template <typename Visit>
void Queues::retire_if(HoldId hold, const Visit& visit) {
  std::vector<Operation>& operations = queues_[hold];
  auto kept = operations.begin();
  for (Operation& operation : operations) {
    if (visit(operation)) continue;
    if (&*kept != &operation) *kept = operation;
    ++kept;
  }
  operations.erase(kept, operations.end());
  if (operations.empty()) empty(hold);
}

void Queues::issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile) {
  const Issue issue{at, instruction, profile};
  const HoldSet enabled = modes_.expert ? enabled_ : enabled_ & ~model_.expert_holds();

  if (!instruction.waits.empty()) {
    for_each_member(active_ | modes_.order_doubted | modes_.order_lost,
                    [&](HoldId hold) { wait(hold, issue); });
  }
  for_each_member(touched_by(issue), [&](HoldId hold) { expose(hold, issue); });
  for_each_member(profile.faulty & enabled, [&](HoldId hold) {
    const Doubt doubt = model_.mechanism(hold).opener.doubt;
    log_.add({at, doubt == 0 ? isa::Severity::error : isa::Severity::warning,
              Intrusion{.operation = {.key = {.hold = hold}, .producer = at}, .doubt = doubt}});
  });
  for_each_member(profile.ends & active_, [&](HoldId hold) { empty(hold); });
  for_each_member(profile.follows & active_, [&](HoldId hold) { follow(hold, issue); });

  for (const Operation& stage : next_stages_) add(stage);
  next_stages_.clear();
  for_each_member(profile.bare.opens & enabled, [&](HoldId hold) { open(hold, nullptr, issue); });
  if ((profile.any.opens & enabled) != 0) {
    for (const isa::Operand& operand : instruction.operands()) {
      for_each_member(profile.operands[kind_of(operand)].opens & enabled,
                      [&](HoldId hold) { open(hold, &operand, issue); });
    }
  }
  for_each_member(profile.disorders & enabled, [&](HoldId hold) { disorder(hold, issue); });

  if (instruction.is(Class::expert_on)) modes_.expert = true;
  if (instruction.is(Class::expert_off)) {
    modes_.expert = false;
    for_each_member(model_.expert_holds(), [&](HoldId hold) { empty(hold); });
  }
  if (instruction.is(Class::leaves)) come_from_outside(model_.call_holds());
}

void Queues::wait(HoldId hold, const Issue& issue) {
  const Mechanism& mechanism = model_.mechanism(hold);
  for (size_t i = 0; i < mechanism.proofs.size(); ++i) {
    const std::optional<isa::Counter>& counter = mechanism.row->done[i].counter;
    if (!counter || !issue.instruction.waits.has(*counter)) continue;
    const int limit = issue.instruction.waits[*counter];
    if (i == 0 && limit == 0) {
      modes_.order_doubted &= ~set_of(hold);
      modes_.order_lost &= ~set_of(hold);
    }
    retire_if(hold, [&](Operation& operation) {
      if (i == 0 && limit <= operation.tightest_wait) {
        operation.tightest_wait = limit;
        operation.short_wait = issue.at;
      }
      if (limit > operation.followers[i]) return false;
      if (limit == 0 || operation.order == Order::kept) {
        return operation.prove(mechanism.proofs[i].doubt);
      }
      return operation.order == Order::doubted && operation.prove(operation.order_doubt);
    });
  }
}

HoldSet Queues::holders_of(RegisterRange registers, HoldSet among) {
  HoldSet holders = 0;
  for (int number = registers.first; number < registers.end(); ++number)
    holders |= holders_[number];
  holders &= among;
  for_each_member(holders, [&](HoldId hold) {
    const auto has_them = [registers](const Operation& operation) {
      return operation.key.registers.overlaps(registers) ||
             operation.key.partner.overlaps(registers);
    };
    if (std::ranges::any_of(queues_[hold], has_them)) return;
    holders &= ~set_of(hold);
    for (int number = registers.first; number < registers.end(); ++number)
      holders_[number] &= ~set_of(hold);
  });
  return holders;
}

HoldSet Queues::touched_by(const Issue& issue) {
  const HoldSet exposed = issue.profile.any.exposed & active_;
  if (exposed == 0) return 0;
  HoldSet touched = exposed & (issue.profile.bare.exposed | model_.apart_holds());
  for (const isa::Operand& operand : issue.instruction.operands()) {
    const HoldSet among = issue.profile.operands[kind_of(operand)].exposed & exposed & ~touched;
    if (among != 0) touched |= holders_of(operand.range(), among);
  }
  return touched;
}

void Queues::expose(HoldId hold, const Issue& issue) {
  const Mechanism& mechanism = model_.mechanism(hold);
  for (size_t i = 0; i < mechanism.exposures.size(); ++i) {
    const Pattern& pattern = mechanism.exposures[i].pattern;
    if (!issue.profile.traits.has(pattern.trait)) continue;
    if (!pattern.has_operands) {
      retire_if(hold, [&](Operation& operation) { return meet(operation, i, nullptr, issue); });
      continue;
    }
    const Exposure& exposure = mechanism.row->exposes[i];
    for (isa::Operand operand : issue.instruction.operands()) {
      // A load of half a register is kept apart from the other half only among memory instructions.
      if (mechanism.row->counters && issue.instruction.is(Class::valu)) operand.half = isa::Half::both;
      if (!pattern.operands[kind_of(operand)]) continue;
      if (!exposure.apart && holders_of(operand.range(), set_of(hold)) == 0) continue;
      retire_if(hold, [&](Operation& operation) {
        return reaches(exposure, operation.key, operand) && meet(operation, i, &operand, issue);
      });
    }
  }
}

// Returns whether the operation is over. An error ends it, so that one cause gives one finding.
bool Queues::meet(Operation& operation, size_t exposure, const isa::Operand* operand,
                  const Issue& issue) {
  const Mechanism& mechanism = model_.mechanism(operation.key.hold);
  const Mechanism::Step& step = mechanism.exposures[exposure];
  const Exposure& row = mechanism.row->exposes[exposure];
  const Operation::Key& key = operation.key;
  if (row.closes) {
    if (step.doubt == 0 && operand != nullptr) keep_the_rest(operation, operand->range());
    return operation.prove(step.doubt);
  }
  if (!row.opens.empty()) {
    Operation stage = next_stage(operation, row, step.next, operand, issue.at);
    stage.prove(step.doubt);
    stage.prove(model_.mechanism(step.next).opener.doubt);
    if (row.apart && operand != nullptr) {
      for_each_beside(key.registers, operand->range(), [&](RegisterRange partner) {
        next_stages_.emplace_back(stage).key.partner = partner;
      });
    } else {
      next_stages_.push_back(stage);
    }
    return false;
  }
  if (!key.partner.empty() &&
      !reads_partner(issue.instruction, key.partner, row.one_operand ? nullptr : operand))
    return false;
  if (row.same_hardware_register &&
      key.hardware_register != issue.instruction.hardware_register()) {
    return false;
  }
  if (!may_share_address(operation, row.address, issue.at)) return false;

  Intrusion intrusion{operation};
  intrusion.doubt = step.doubt != 0 ? step.doubt : operation.doubt;
  if (operand != nullptr) {
    intrusion.registers = key.registers.intersection(operand->range());
    intrusion.writes = operand->is_write();
  }
  if (intrusion.doubt == 0) {
    log_.add({issue.at, isa::Severity::error, intrusion});
    return true;
  }
  if (!operation.warned) log_.add({issue.at, isa::Severity::warning, intrusion});
  operation.warned = true;
  return false;
}

bool Queues::may_share_address(const Operation& operation, Exposure::Address address,
                               isa::Index at) const {
  if (address == Exposure::Address::any || operation.producer == isa::kNoIndex) return true;
  if (address == Exposure::Address::same) return isa::same_address(program_, operation.producer, at);
  const isa::Alias alias = isa::lds_alias(program_, operation.producer, at);
  if (alias != isa::Alias::unknown) return alias == isa::Alias::yes;
  // Double buffering reads a tile that has landed while the next is on its way.
  return operation.is_first;
}

// What `operation` holds on either side of `closed` goes on by itself.
void Queues::keep_the_rest(const Operation& operation, RegisterRange closed) {
  if (!operation.key.registers.overlaps(closed)) return;
  for_each_beside(operation.key.registers, closed, [&](RegisterRange rest) {
    next_stages_.emplace_back(operation).key.registers = rest;
  });
}

void Queues::follow(HoldId hold, const Issue& issue) {
  const Mechanism& mechanism = model_.mechanism(hold);
  for_each_member(issue.profile.proofs_followed[hold], [&](size_t i) {
    const Mechanism::Step& proof = mechanism.proofs[i];
    const int most = proof.depth == 0 ? kMostFollowers : proof.depth;
    retire_if(hold, [&](Operation& operation) {
      uint8_t& followers = operation.followers[i];
      followers = std::min(followers + issue.instruction.wait_states, most);
      return followers == proof.depth && operation.prove(proof.doubt);
    });
  });
}

void Queues::disorder(HoldId hold, const Issue& issue) {
  const Mechanism& mechanism = model_.mechanism(hold);
  for (size_t i = 0; i < mechanism.disorders.size(); ++i) {
    const Mechanism::Step& step = mechanism.disorders[i];
    if (!issue.profile.traits.has(step.pattern.trait)) continue;
    for (Operation& operation : queues_[hold]) operation.lose_order(step.doubt);
    if (mechanism.row->unordered_by[i].lingers) {
      (step.doubt == 0 ? modes_.order_lost : modes_.order_doubted) |= set_of(hold);
    }
  }
}

void Queues::open(HoldId hold, const isa::Operand* operand, const Issue& issue) {
  const Mechanism& mechanism = model_.mechanism(hold);
  Operation operation{.key = {.hold = hold}, .doubt = mechanism.opener.doubt, .producer = issue.at};
  if (operand != nullptr) {
    operation.key.registers =
        mechanism.row->pairs ? aligned_pairs(operand->range()) : operand->range();
    operation.key.half = operand->half;
    operation.key.writes = operand->is_write() || mechanism.row->may_write;
  } else if (issue.instruction.is(Class::setreg)) {
    operation.key.hardware_register = issue.instruction.hardware_register();
  }
  if ((modes_.order_doubted & set_of(hold)) != 0) operation.lose_order(mechanism.lingering_doubt);
  if ((modes_.order_lost & set_of(hold)) != 0) operation.lose_order(0);
  operation.is_first = (modes_.unopened & set_of(hold)) != 0;
  modes_.unopened &= ~set_of(hold);
  add(operation);
}

void Queues::add(Operation operation) {
  const HoldId hold = operation.key.hold;
  if ((enabled_ & set_of(hold)) == 0) return;
  operation.rank = operation.key.rank();
  operation.is_mark = model_.mechanism(hold).is_mark;
  operation.is_by_address = (model_.address_holds() & set_of(hold)) != 0;
  insert_uncovered(queues_[hold], operation);
  take_registers(operation.key);
}

void Queues::take_registers(const Operation::Key& key) {
  active_ |= set_of(key.hold);
  for (const RegisterRange range : {key.registers, key.partner}) {
    for (int number = range.first; number < range.end(); ++number)
      holders_[number] |= set_of(key.hold);
  }
}

void Queues::empty(HoldId hold) {
  queues_[hold].clear();
  active_ &= ~set_of(hold);
}

void Queues::clear() {
  for_each_member(active_, [&](HoldId hold) { empty(hold); });
  modes_ = {.unopened = model_.address_holds()};
}

void Queues::come_from_outside(HoldSet holds) {
  const Modes lasting{.unopened = modes_.unopened, .expert = modes_.expert};
  clear();
  modes_ = lasting;
  for_each_member(holds & enabled_, [&](HoldId hold) {
    const Mechanism::Step& opener = model_.mechanism(hold).opener;
    if (!opener.pattern.has_operands) add({.key = {.hold = hold}, .doubt = opener.doubt});
    for (const RegisterRange file : kGeneralRegisters) {
      for (const isa::Role role : {isa::Role::src0, isa::Role::dst}) {
        isa::Operand operand;
        operand.first = file.first;
        operand.role = role;
        if (!opener.pattern.operands[kind_of(operand)]) continue;
        add({.key = {.registers = file, .hold = hold, .writes = role == isa::Role::dst},
             .doubt = opener.doubt});
      }
    }
  });
}

void Queues::save(Snapshot& snapshot) const {
  snapshot.modes = modes_;
  snapshot.operations.clear();
  for_each_member(active_, [&](HoldId hold) {
    const std::vector<Operation>& operations = queues_[hold];
    snapshot.operations.insert(snapshot.operations.end(), operations.begin(), operations.end());
  });
}

void Queues::restore(const Snapshot& snapshot) {
  clear();
  modes_ = snapshot.modes;
  for (const Operation& operation : snapshot.operations) {
    queues_[operation.key.hold].push_back(operation);
    take_registers(operation.key);
  }
}

}  // namespace wavesim::sim
