#include "sim/launch/steered_policy.h"

#include <algorithm>

namespace wavesim::sim {
namespace {

using isa::Class;
using isa::Index;
using isa::kNoIndex;
using timing::Ending;

// A loop with a known count passes its unknown exits this many times, in case the count is a limit
// that is never meant to be reached.
constexpr int64_t kMaxTripsPastExit = 256;

}  // namespace

SteeredPolicy::SteeredPolicy(const timing::Loops& loops, const timing::Steering& steering,
                             Index entry, int waves, std::optional<int64_t> budget)
    : DefaultPolicy(loops.program()),
      loops_(loops),
      steering_(steering),
      budget_(budget),
      positions_(waves, {timing::TripCounter(loops, steering, kDefaultTrips)}) {
  for (Position& position : positions_) enter(position, entry);
}

bool SteeredPolicy::leaves_loop(const Position& position, Index branch) const {
  const timing::TripCounter::Visit* visit = position.trips.visit();
  return visit != nullptr && (!loops_.holds(visit->loop, branch + 1) ||
                              !loops_.holds(visit->loop, loops_.program().code[branch].target));
}

// The way that gives the wave's innermost loop its trips, if the ways differ in that.
std::optional<bool> SteeredPolicy::by_trips(const Position& position, Index branch) const {
  const int taken = position.trips.appeal(loops_.program().code[branch].target);
  const int passed = position.trips.appeal(branch + 1);
  return taken != passed ? std::optional(taken > passed) : std::nullopt;
}

std::optional<bool> SteeredPolicy::by_options(const Position& position, Index branch) const {
  if (steering_.takes(loops_, branch)) return true;
  const timing::TripCounter::Visit* visit = position.trips.visit();
  return visit != nullptr && visit->is_steered ? by_trips(position, branch) : std::nullopt;
}

bool SteeredPolicy::is_taken(const Question& branch, std::optional<bool> precedent) {
  has_guessed_ = true;
  const Position& position = positions_[branch.wave];
  const auto answer = [&](bool choice, Basis basis) {
    return note(position, branch.at, choice, basis);
  };
  if (const auto wanted = by_options(position, branch.at)) return answer(*wanted, Basis::steered);
  if (leaves_loop(position, branch.at)) {
    const timing::TripCounter::Visit& visit = *position.trips.visit();
    if (precedent && visit.trip < visit.trips) return answer(*precedent, Basis::assumed);
    const bool leaves_if_taken = loops_.holds(visit.loop, branch.at + 1);
    const std::optional<bool> wanted =
        visit.trip > kMaxTripsPastExit ? leaves_if_taken : by_trips(position, branch.at);
    if (wanted) return answer(*wanted, Basis::assumed);
  }
  if (const auto wanted = steering_.leads(loops_, branch.at))
    return answer(*wanted, Basis::steered);
  const bool is_reversed = branch.at == reversed_ && !precedent;
  return answer(DefaultPolicy::is_taken(branch, precedent) != is_reversed, Basis::assumed);
}

bool SteeredPolicy::overrule(const Question& branch, bool is_taken) {
  const Position& position = positions_[branch.wave];
  std::optional<bool> wanted = by_options(position, branch.at);
  Basis basis = Basis::overridden;
  const timing::TripCounter::Visit* visit = position.trips.visit();
  if (!wanted && budget_ && visit != nullptr && visit->trip >= visit->trips) {
    const timing::Loop& loop = loops_.all()[visit->loop];
    if (is_over_budget() || loop.has_invariant_exits()) wanted = by_trips(position, branch.at);
    // What such a loop tests is known only because it was assumed on the first trip.
    const bool was_assumed =
        !is_over_budget() && wanted && summary_of(visit->loop).basis != Basis::known;
    basis = was_assumed ? Basis::assumed : Basis::cut_short;
  }
  const bool answer = wanted.value_or(is_taken);
  return note(position, branch.at, answer, answer != is_taken ? basis : Basis::known);
}

Index SteeredPolicy::follow(int wave, Index at, Index next) {
  if (steps_++ == budget_) {
    for (Position& each : positions_) each.trips.hurry();
  }
  Position& position = positions_[wave];
  if (at + 1 != position.block_end) return next;
  count_trip(position, next);
  next = transfer(position, at, next);
  return next < loops_.program().size() && enter(position, next) ? next : kNoIndex;
}

// Keeps the stack of calls. Where a jump's address is unknown, the control-flow graph stands in.
Index SteeredPolicy::transfer(Position& position, Index at, Index next) const {
  const isa::Instruction& instruction = loops_.program().code[at];
  const ControlFlow& flow = loops_.flow();
  const std::span<const BlockId> ways = flow.successors(position.block);
  std::vector<Index>& returns = position.returns;
  if (instruction.is(Class::call)) {
    if (next == at + 1 && !instruction.is(Class::leaves) && !ways.empty()) {
      next = flow.blocks()[ways.front()].first;
    }
    const bool is_endless_recursion = budget_ && (has_guessed_ || is_over_budget()) &&
                                      std::ranges::find(returns, at + 1) != returns.end();
    if (next == at + 1 || is_endless_recursion) return at + 1;
    returns.push_back(at + 1);
    position.trips.call();
  } else if (instruction.is(Class::jump)) {
    if (next == kNoIndex && loops_.ending(position.block) == Ending::plain) {
      next = flow.blocks()[ways.front()].first;
    } else if (!returns.empty() && (next == kNoIndex || next == returns.back())) {
      next = returns.back();
      returns.pop_back();
      position.trips.return_from_call();
    }
  } else if (budget_ && next == at + 1 && std::ranges::count(ways, position.block + 1) == 0) {
    return kNoIndex;  // The routine has no s_endpgm.
  }
  return next;
}

// False if the wave should end, as this starts a trip too many of a loop that has no way out.
bool SteeredPolicy::enter(Position& position, Index at) {
  position.block = loops_.block_of(at);
  position.block_end = loops_.flow().blocks()[position.block].end;
  if (position.trips.enter(position.block)) return true;
  const timing::TripCounter::Visit& visit = *position.trips.visit();
  if (!budget_ || loops_.all()[visit.loop].can_leave) return true;
  summary_of(visit.loop).basis = visit.is_steered ? Basis::steered : Basis::cut_short;
  return false;
}

void SteeredPolicy::count_trip(const Position& position, Index next) {
  const timing::TripCounter::Visit* visit = position.trips.visit();
  if (visit == nullptr || loops_.all()[visit->loop].header != position.block) return;
  const bool only_tests = loops_.tests_first(visit->loop) && !loops_.holds(visit->loop, next);
  int64_t& trips = summary_of(visit->loop).trips;
  trips = std::max(trips, visit->trip - (only_tests ? 1 : 0));
}

bool SteeredPolicy::note(const Position& position, Index branch, bool is_taken, Basis basis) {
  if (!leaves_loop(position, branch)) {
    Basis& noted =
        summary_.branches.try_emplace(branch, PathSummary::Branch{is_taken}).first->second.basis;
    noted = std::max(noted, basis);
  } else if (basis != Basis::known) {
    Basis& noted = summary_of(position.trips.visit()->loop).basis;
    noted = std::max(noted, basis);
  }
  return is_taken;
}

PathSummary::Loop& SteeredPolicy::summary_of(timing::LoopId loop) {
  return summary_.loops[loops_.flow().blocks()[loops_.all()[loop].header].first];
}

}  // namespace wavesim::sim
