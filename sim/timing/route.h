// Steering, and a path that follows it with no values: a branch falls through and a loop makes one
// trip, unless the steering says otherwise.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sim/timing/loops.h"
#include "sim/timing/path.h"

namespace wavesim::sim::timing {

struct Steering {
  std::set<isa::Index> take;  // Conditional branches to these instructions are taken.
  std::map<LoopId, int64_t> trips;
  std::vector<bool> leads_there;  // By block, or empty: whether one of these lies ahead.

  // A branch that closes a loop is left to `trips`.
  bool takes(const Loops& loops, isa::Index branch) const;

  // Whether to take the branch, if only one of its ways leads to something that is steered.
  std::optional<bool> leads(const Loops& loops, isa::Index branch) const;
};

// Counts the trips of the loops that one wave is in. Refers to its arguments.
class TripCounter {
 public:
  struct Visit {
    LoopId loop;
    int64_t trip;  // From 1.
    int64_t trips;
    bool is_steered;
  };

  // `default_trips` is for the two innermost levels of a nest. The loops around them make one.
  TripCounter(const Loops& loops, const Steering& steering, int64_t default_trips)
      : loops_(loops), steering_(steering), default_trips_(default_trips) {}

  // False if this starts a trip that the loop should not make.
  bool enter(BlockId block);

  // From now on, each loop that is not steered is on its last trip.
  void hurry();

  void call() { frames_.push_back(visits_.size()); }
  void return_from_call();

  // Of the innermost loop of the present function; null outside loops.
  const Visit* visit() const {
    return visits_.size() > (frames_.empty() ? 0 : frames_.back()) ? &visits_.back() : nullptr;
  }

  // Of two ways, the one with more appeal gives that loop its trips. A way out has kLeaves.
  static constexpr int kLeaves = 1;
  int appeal(isa::Index way) const;

 private:
  const Loops& loops_;
  const Steering& steering_;
  int64_t default_trips_;
  std::vector<Visit> visits_;
  std::vector<size_t> frames_;  // For each call, the visits outside it.
};

// The selected routines that no other calls.
std::vector<const Routine*> entry_routines(const Program& program);

// Refers to its arguments, which must outlive it. It always ends: an endless loop ends the path.
class Route : public Path {
 public:
  Route(const Loops& loops, const Routine& routine, const Steering& steering);

  std::optional<Segment> next() override;

 private:
  std::optional<BlockId> successor(BlockId block);
  bool is_taken(isa::Index branch) const;

  const Loops& loops_;
  const Steering& steering_;
  TripCounter trips_;
  std::optional<BlockId> block_;
  std::vector<BlockId> calls_;
};

}  // namespace wavesim::sim::timing
