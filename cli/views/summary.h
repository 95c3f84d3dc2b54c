// Cycles, stalls by cause, the use of each unit, and the bottleneck.
#pragma once

#include <array>
#include <ostream>
#include <string>
#include <vector>

#include "cli/views/view.h"

namespace wavesim::cli {

class Summary : public timing::Listener {
 public:
  struct Wave {
    timing::Cycle start = 0;
    timing::Cycle cycles = 0;
    int64_t instructions = 0;
    timing::Stalls stalls{};
  };

  explicit Summary(const Subject& subject);

  void on_issue(const timing::Issue& issue) override;

  const std::vector<Wave>& waves() const { return waves_; }
  Wave total() const;

  // The share of the time that each is busy.
  std::array<double, timing::kUnitCount> unit_use() const;

  // Of the slowest compute unit of a trace, or of a file's kernels together.
  timing::Cycle cycles() const;

  // "1,204 cycles on gfx942: 1 wave, 300 instructions executed"
  std::string headline() const;
  std::string bottleneck() const;

  void print(std::ostream& out) const;

 private:
  struct Hotspot {
    isa::Index at = isa::kNoIndex;
    timing::Cycle stalled = 0;
    timing::Cycle longest = 0;  // The rest is about this one stall.
    isa::Index awaited = isa::kNoIndex;
    timing::Stall cause = timing::Stall::counter;

    bool outranks(const Hotspot& other) const {
      return stalled != other.stalled ? stalled > other.stalled : at < other.at;
    }
  };

  Hotspot& hotspot_at(isa::Index at);
  std::vector<timing::Cycle> batch_cycles() const;
  std::string worst_place(timing::Stall cause) const;
  void print_paths(std::ostream& out) const;
  void print_shares(std::ostream& out) const;
  void print_waves(std::ostream& out) const;
  void print_comparison(std::ostream& out) const;

  const Subject& subject_;
  std::vector<Wave> waves_;
  // A window of the code, by instruction, and for each cause the worst that has dropped out of it.
  std::vector<Hotspot> hotspots_;
  std::array<Hotspot, timing::kStallCount> dropped_;
  std::array<timing::Cycle, timing::kUnitCount + 1> busy_{};
};

// "loop trips .LBB0_2=8; branches not taken to .LBB0_4"
std::string describe(const isa::Program& program, const Itinerary& itinerary);

}  // namespace wavesim::cli
