// The one path through a program on which cycles are counted, when there is no trace to follow.
// A branch falls through and a loop makes one trip, unless the steering says otherwise.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "sim/timing/loops.h"
#include "sim/timing/path.h"

namespace wavesim::sim::timing {

struct Steering {
  std::set<isa::Index> take;  // Conditional branches to these instructions are taken.
  std::map<LoopId, int64_t> trips;
  int64_t iterations = 1;  // Of the whole routine, back to back in one wave.
};

// The selected routines that no other calls.
std::vector<const Routine*> entry_routines(const Program& program);

// Refers to its arguments, which must outlive it. It always ends: an endless loop ends the path.
class Route : public Path {
 public:
  Route(const Loops& loops, const Routine& routine, const Steering& steering);

  std::optional<Segment> next() override;

 private:
  struct Visit {
    LoopId loop;
    int64_t trip;  // From 1.
    int64_t trips;
  };

  struct Call {
    BlockId from;
    size_t outer_visits;
  };

  std::optional<BlockId> successor(BlockId block);
  BlockId choose(BlockId block, BlockId fall_through, BlockId target) const;
  int appeal(const Visit& visit, BlockId block) const;
  bool enter(BlockId block);
  bool in_loop() const {
    return visits_.size() > (calls_.empty() ? 0 : calls_.back().outer_visits);
  }

  const Loops& loops_;
  const Routine& routine_;
  const Steering& steering_;
  int64_t iterations_left_;
  std::optional<BlockId> block_;
  std::vector<Visit> visits_;
  std::vector<Call> calls_;
};

}  // namespace wavesim::sim::timing
