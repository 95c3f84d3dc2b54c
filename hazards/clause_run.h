// An unbroken run of memory instructions, as the clause rules see it.
#pragma once

#include <optional>

#include "hazards/analysis.h"
#include "hazards/register_set.h"

namespace wavesim::hazards {

class ClauseRun {
 public:
  explicit ClauseRun(const Subject& subject) : subject_(subject) {}

  // Where the run starts; none if the last instruction belongs to no run.
  isa::Index start() const { return start_; }
  void close() { start_ = isa::kNoIndex; }

  // The rules that `at` would break by joining the run.
  void check(isa::Index at, std::vector<Violation>& violations) const;

  // Adds `at`, which starts a new run if it cannot join this one.
  void extend(isa::Index at);

 private:
  bool joins(isa::Index at) const;
  std::optional<Violation> find_fault(ClauseFault fault, isa::Index at) const;
  std::optional<Violation> find_overlap(isa::Index at, bool among_results) const;

  const Subject& subject_;
  isa::Index start_ = isa::kNoIndex;
  isa::Index first_result_ = isa::kNoIndex;
  RegisterSet read_;
  RegisterSet written_;
};

}  // namespace wavesim::hazards
