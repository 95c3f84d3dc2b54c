// Leads one workgroup as --take and --trips ask, and notes the way that it goes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/launch/policy.h"
#include "sim/timing/route.h"

namespace wavesim::sim {

// Why a branch or a loop went as it did. Of several reasons, the last in this list is kept.
enum class Basis : uint8_t {
  known,
  assumed,     // The value is unknown.
  steered,     // The value is unknown, and an option chose.
  overridden,  // An option went against a known value.
  cut_short,   // The loop would have gone on for too long, or for ever.
};

struct PathSummary {
  struct Loop {
    int64_t trips = 0;  // The most that a wave made in one visit.
    Basis basis = Basis::known;
  };

  // A conditional branch that neither repeats nor leaves a loop.
  struct Branch {
    bool taken = false;  // The first time.
    Basis basis = Basis::known;
  };

  std::map<isa::Index, Loop> loops;  // By header.
  std::map<isa::Index, Branch> branches;
};

// Refers to its arguments, which must outlive it.
class SteeredPolicy : public DefaultPolicy {
 public:
  // With a `budget` the path is wanted and the results are not: endless loops are left, and so is
  // every long one once the workgroup has executed that many instructions.
  SteeredPolicy(const timing::Loops& loops, const timing::Steering& steering, isa::Index entry,
                int waves, std::optional<int64_t> budget);

  // At this branch, the choice is the opposite of what it would be.
  void reverse(isa::Index branch) { reversed_ = branch; }

  bool is_taken(const Question& branch, std::optional<bool> precedent) override;
  bool overrule(const Question& branch, bool is_taken) override;
  isa::Index follow(int wave, isa::Index at, isa::Index next) override;

  const PathSummary& summary() const { return summary_; }

 private:
  struct Position {
    timing::TripCounter trips;
    BlockId block = 0;
    isa::Index block_end = 0;
    std::vector<isa::Index> returns;
  };

  bool is_over_budget() const { return budget_ && steps_ > *budget_; }
  bool leaves_loop(const Position& position, isa::Index branch) const;
  std::optional<bool> by_trips(const Position& position, isa::Index branch) const;
  std::optional<bool> by_options(const Position& position, isa::Index branch) const;
  isa::Index transfer(Position& position, isa::Index at, isa::Index next) const;
  bool enter(Position& position, isa::Index at);
  void count_trip(const Position& position, isa::Index next);
  bool note(const Position& position, isa::Index branch, bool is_taken, Basis basis);
  PathSummary::Loop& summary_of(timing::LoopId loop);

  const timing::Loops& loops_;
  const timing::Steering& steering_;
  std::optional<int64_t> budget_;
  isa::Index reversed_ = isa::kNoIndex;
  int64_t steps_ = 0;
  bool has_guessed_ = false;
  std::vector<Position> positions_;  // By wave.
  PathSummary summary_;
};

}  // namespace wavesim::sim
