#include "sim/timing/route.h"

#include <algorithm>

namespace wavesim::sim::timing {

using isa::Class;

std::vector<const Routine*> entry_routines(const Program& program) {
  std::set<const Routine*> called;
  for (const Jump& jump : program.jumps) {
    if (jump.to >= program.size() || !program.code[jump.from].is(Class::call)) continue;
    const Routine& caller = program.routine_of(jump.from);
    const Routine& callee = program.routine_of(jump.to);
    if (caller.selected && &callee != &caller && callee.entry == Entry::function) {
      called.insert(&callee);
    }
  }
  std::vector<const Routine*> entries;
  for (const Routine& routine : program.routines) {
    if (routine.selected && routine.first < routine.end && !called.contains(&routine)) {
      entries.push_back(&routine);
    }
  }
  return entries;
}

bool Steering::takes(const Loops& loops, isa::Index branch) const {
  const isa::Index target = loops.program().code[branch].target;
  return take.contains(target) &&
         (target == loops.program().size() ||
          loops.rank(loops.block_of(target)) > loops.rank(loops.block_of(branch)));
}

std::optional<bool> Steering::leads(const Loops& loops, isa::Index branch) const {
  if (leads_there.empty()) return std::nullopt;
  const BlockId block = loops.block_of(branch);
  const std::span<const BlockId> ways = loops.successors(block);
  const auto is_ahead = [&](BlockId way) {
    return loops.rank(way) > loops.rank(block) && leads_there[way];
  };
  // A loop is left when its trips are done, and not before.
  const LoopId loop = loops.loop_of(block);
  const auto exits = [&](BlockId way) { return loop != kNoLoop && !loops.contains(loop, way); };
  if (std::ranges::count_if(ways, is_ahead) != 1 || std::ranges::any_of(ways, exits))
    return std::nullopt;
  return *std::ranges::find_if(ways, is_ahead) != block + 1;
}

bool TripCounter::enter(BlockId block) {
  while (visit() != nullptr && !loops_.contains(visit()->loop, block)) visits_.pop_back();
  const LoopId loop = loops_.loop_of(block);
  if (loop == kNoLoop || loops_.all()[loop].header != block) return true;
  if (visit() == nullptr || visit()->loop != loop) {
    const auto steered = steering_.trips.find(loop);
    const bool is_steered = steered != steering_.trips.end();
    const int64_t trips = loops_.all()[loop].height < 2 ? default_trips_ : 1;
    visits_.push_back({loop, 1, is_steered ? steered->second : trips, is_steered});
    return true;
  }
  Visit& present = visits_.back();
  return ++present.trip <= present.trips + (loops_.all()[loop].can_leave ? 1 : 0);
}

void TripCounter::hurry() {
  default_trips_ = 1;
  for (Visit& open : visits_) {
    if (!open.is_steered) open.trips = 1;
  }
}

void TripCounter::return_from_call() {
  visits_.resize(frames_.back());
  frames_.pop_back();
}

// On its last trip a loop is followed as far as it can still be left.
int TripCounter::appeal(isa::Index way) const {
  const Visit* present = visit();
  if (present == nullptr || !loops_.holds(present->loop, way)) return kLeaves;
  if (present->trip < present->trips) return kLeaves + 1;

  const Loop& loop = loops_.all()[present->loop];
  const BlockId block = loops_.block_of(way);
  const bool goes_on = loops_.rank(block) <= loop.last_exit ||
                       (present->trip == present->trips && loops_.tests_first(present->loop));
  return block != loop.header && goes_on ? kLeaves + 1 : kLeaves - 1;
}

Route::Route(const Loops& loops, const Routine& routine, const Steering& steering)
    : loops_(loops),
      steering_(steering),
      trips_(loops, steering, 1),
      block_(loops.block_of(routine.first)) {
  trips_.enter(*block_);
}

std::optional<Segment> Route::next() {
  if (!block_) return std::nullopt;
  const Block& block = loops_.flow().blocks()[*block_];
  block_ = successor(*block_);
  if (block_ && !trips_.enter(*block_)) block_.reset();
  return Segment{block.first, block.end};
}

std::optional<BlockId> Route::successor(BlockId block) {
  const ControlFlow& flow = loops_.flow();
  const isa::Index at = flow.blocks()[block].last();
  const isa::Instruction& last = loops_.program().code[at];
  const Ending ending = loops_.ending(block);
  if (ending == Ending::call && !last.is(Class::leaves) && !flow.successors(block).empty() &&
      std::ranges::find(calls_, block) == calls_.end()) {
    calls_.push_back(block);
    trips_.call();
    return flow.successors(block).front();
  }
  std::span<const BlockId> next = loops_.successors(block);
  if (ending == Ending::returns && !calls_.empty()) {
    next = loops_.successors(calls_.back());
    calls_.pop_back();
    trips_.return_from_call();
  }
  if (next.empty()) return std::nullopt;
  if (!last.is(Class::conditional) || (next.size() == 1 && ending != Ending::may_end_code)) {
    return next.front();
  }
  const isa::Index way = is_taken(at) ? last.target : at + 1;
  return way < loops_.program().size() ? std::optional(loops_.block_of(way)) : std::nullopt;
}

bool Route::is_taken(isa::Index branch) const {
  if (steering_.takes(loops_, branch)) return true;
  const int taken = trips_.appeal(loops_.program().code[branch].target);
  const int passed = trips_.appeal(branch + 1);
  return taken != passed ? taken > passed : steering_.leads(loops_, branch).value_or(false);
}

}  // namespace wavesim::sim::timing
