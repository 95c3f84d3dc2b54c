// The memory units that the waves of a compute unit share. Each serves in order, so the time of an
// answer is known as soon as its request is.
#pragma once

#include <deque>
#include <vector>

#include "sim/timing/events.h"
#include "sim/timing/plan.h"

namespace wavesim::sim::timing {

// The times of the last few events of a kind.
class Recent {
 public:
  explicit Recent(int count) : times_(count, kLongAgo) {}

  Cycle oldest() const { return times_[oldest_]; }
  void add(Cycle time) {
    times_[oldest_] = time;
    if (++oldest_ == times_.size()) oldest_ = 0;
  }

 private:
  static constexpr Cycle kLongAgo = -(Cycle{1} << 32);

  std::vector<Cycle> times_;
  size_t oldest_ = 0;
};

// A stage that takes one instruction at a time, behind a queue.
class QueuedStage {
 public:
  explicit QueuedStage(int depth) : starts_(depth) {}

  // When the queue has room.
  Cycle accepts_at() const { return starts_.oldest(); }

  // Returns the time at which the stage is through with the instruction.
  Cycle serve(Cycle earliest, int cycles);

 private:
  Recent starts_;
  Cycle free_ = 0;
};

struct Answer {
  Cycle at = 0;
  int busy = 0;  // How much of the unit's time the request took.
};

// Bank conflicts depend on addresses, and are taken not to happen.
class Lds {
 public:
  explicit Lds(const Parameters& parameters)
      : parameters_(parameters), banks_(parameters[Parameter::lds_queue]) {}

  Cycle accepts_at() const { return banks_.accepts_at(); }
  Answer request(const Operation& operation, Cycle now);

 private:
  const Parameters& parameters_;
  QueuedStage banks_;
};

// Accesses are taken to miss the first-level cache, and to be coalesced unless the code shows
// otherwise.
class VectorMemory {
 public:
  // If `cached`, every access hits the second-level cache.
  VectorMemory(const Parameters& parameters, bool cached)
      : parameters_(parameters),
        addresses_(parameters[Parameter::vmem_queue]),
        cached_(cached),
        cold_(!cached) {}

  // Wakes the unit if it has gone to sleep by `now`.
  Cycle accepts_at(Cycle now);
  Answer request(const Operation& operation, Cycle now);

 private:
  struct Transfer {
    Cycle end;
    int bytes;
  };

  Cycle make_room(int bytes, Cycle now);

  const Parameters& parameters_;
  QueuedStage addresses_;
  bool cached_;
  bool cold_;
  std::deque<Transfer> in_flight_;
  int64_t bytes_in_flight_ = 0;
  Cycle last_answer_ = 0;
  Cycle awake_from_ = 0;
  Cycle awake_until_ = -1;
};

class ScalarCache {
 public:
  explicit ScalarCache(const Plan& plan)
      : parameters_(plan.parameters),
        answered_(plan.cache_lines, -1),
        in_flight_(parameters_[Parameter::smem_queue]) {}

  Cycle accepts_at() const { return in_flight_.oldest(); }
  Cycle request(const Operation& operation, Cycle now);

 private:
  const Parameters& parameters_;
  std::vector<Cycle> answered_;  // By line, the last time; -1 until it is first asked for.
  Recent in_flight_;
};

}  // namespace wavesim::sim::timing
