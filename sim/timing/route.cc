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

Route::Route(const Loops& loops, const Routine& routine, const Steering& steering)
    : loops_(loops),
      routine_(routine),
      steering_(steering),
      iterations_left_(steering.iterations) {}

std::optional<Segment> Route::next() {
  while (block_ || iterations_left_ > 0) {
    if (!block_) {
      --iterations_left_;
      visits_.clear();
      calls_.clear();
      block_ = loops_.flow().block_of(routine_.first);
      enter(*block_);
    }
    const Block& block = loops_.flow().blocks()[*block_];
    block_ = successor(*block_);
    if (block_ && !enter(*block_)) block_.reset();

    const bool ends_early =
        iterations_left_ > 0 && loops_.program().code[block.last()].is(Class::end);
    const isa::Index end = ends_early ? block.last() : block.end;
    if (block.first < end) return Segment{block.first, end};
  }
  return std::nullopt;
}

std::optional<BlockId> Route::successor(BlockId block) {
  const ControlFlow& flow = loops_.flow();
  const isa::Instruction& last = loops_.program().code[flow.blocks()[block].last()];
  const Ending ending = loops_.ending(block);
  if (ending == Ending::call && !last.is(Class::leaves) && !flow.successors(block).empty() &&
      std::ranges::find(calls_, block, &Call::from) == calls_.end()) {
    calls_.push_back({block, visits_.size()});
    return flow.successors(block).front();
  }
  std::span<const BlockId> next = loops_.successors(block);
  if (ending == Ending::returns && !calls_.empty()) {
    next = loops_.successors(calls_.back().from);
    visits_.resize(calls_.back().outer_visits);
    calls_.pop_back();
  }
  if (next.empty()) return std::nullopt;
  if (next.size() > 1) return choose(block, next.front(), next.back());

  if (ending == Ending::may_end_code) {
    const bool taken =
        last.target == loops_.program().size() && steering_.take.contains(last.target);
    if (taken || (in_loop() && appeal(visits_.back(), next.front()) == 0)) return std::nullopt;
  }
  return next.front();
}

BlockId Route::choose(BlockId block, BlockId fall_through, BlockId target) const {
  const bool closes_loop = loops_.rank(target) <= loops_.rank(block);
  if (!closes_loop && steering_.take.contains(loops_.flow().blocks()[target].first)) return target;
  if (!in_loop()) return fall_through;
  const Visit& visit = visits_.back();
  return appeal(visit, target) > appeal(visit, fall_through) ? target : fall_through;
}

// On its last trip a loop is followed as far as it can still be left.
int Route::appeal(const Visit& visit, BlockId block) const {
  if (!loops_.contains(visit.loop, block)) return 1;
  if (visit.trip < visit.trips) return 2;

  const Loop& loop = loops_.all()[visit.loop];
  const Block& header = loops_.flow().blocks()[loop.header];
  const bool tests_first = loop.last_exit == loops_.rank(loop.header) &&
                           2 * (header.end - header.first) <= loop.instructions;
  const bool goes_on =
      loops_.rank(block) <= loop.last_exit || (tests_first && visit.trip == visit.trips);
  return block != loop.header && goes_on ? 2 : 0;
}

// False if this starts another trip of a loop that has no way out.
bool Route::enter(BlockId block) {
  while (in_loop() && !loops_.contains(visits_.back().loop, block)) visits_.pop_back();
  const LoopId loop = loops_.loop_of(block);
  if (loop == kNoLoop || loops_.all()[loop].header != block) return true;
  if (!in_loop() || visits_.back().loop != loop) {
    const auto steered = steering_.trips.find(loop);
    visits_.push_back({loop, 1, steered != steering_.trips.end() ? steered->second : 1});
    return true;
  }
  Visit& visit = visits_.back();
  const bool can_leave = loops_.all()[loop].can_leave;
  return ++visit.trip <= visit.trips + (can_leave ? 1 : 0);
}

}  // namespace wavesim::sim::timing
