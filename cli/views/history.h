// Every wave's instructions in time, for the views that draw them.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/views/view.h"

namespace wavesim::cli {

class History : public timing::Listener {
 public:
  // Viewers choke on more. Each compute unit keeps an equal part, from its start.
  static constexpr int64_t kMostEntries = 1'000'000;

  // It arrives when the one before is done.
  struct Entry {
    isa::Index at = 0;
    int32_t stalled = 0;  // Then it issues; or, if it is a wait, it is done.
    int32_t issuing = 0;
    int32_t running = 0;  // From then until its result.
    timing::Stall cause = timing::Stall::counter;
    timing::Unit unit = timing::Unit::none;
    isa::Index awaited = isa::kNoIndex;
  };

  struct Wave {
    timing::Cycle start = 0;
    std::vector<Entry> entries;
  };

  explicit History(const Workload& workload);

  void on_issue(const timing::Issue& issue) override;

  const std::vector<Wave>& waves() const { return waves_; }
  bool complete() const { return complete_; }

 private:
  const Workload& workload_;
  std::vector<Wave> waves_;
  std::vector<int64_t> room_;  // By batch.
  bool complete_ = true;
};

}  // namespace wavesim::cli
