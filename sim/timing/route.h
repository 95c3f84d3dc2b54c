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
std::vector<const isa::Routine*> entry_routines(const isa::Program& program);

// Refers to its arguments, which must outlive it. It always ends: an endless loop ends the path.
class Route : public Path {
 public:
  Route(const Loops& loops, const isa::Routine& routine, const Steering& steering);

  std::optional<Stretch> next() override;

 private:
  struct Visit {
    LoopId loop;
    int64_t trip;  // From 1.
    int64_t trips;
  };

  struct Call {
    isa::BlockId from;
    size_t outer_visits;
  };

  std::optional<isa::BlockId> successor(isa::BlockId block);
  isa::BlockId choose(isa::BlockId block, isa::BlockId fall_through, isa::BlockId target) const;
  int appeal(const Visit& visit, isa::BlockId block) const;
  bool enter(isa::BlockId block);
  bool in_loop() const {
    return visits_.size() > (calls_.empty() ? 0 : calls_.back().outer_visits);
  }

  const Loops& loops_;
  const isa::Routine& routine_;
  const Steering& steering_;
  int64_t iterations_left_;
  std::optional<isa::BlockId> block_;
  std::vector<Visit> visits_;
  std::vector<Call> calls_;
};

}  // namespace wavesim::sim::timing
