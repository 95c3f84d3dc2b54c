// The source with cycles and stalls for each line and each loop, summed over all waves.
#pragma once

#include <ostream>
#include <vector>

#include "cli/views/view.h"

namespace wavesim::cli {

class Listing : public timing::Listener {
 public:
  struct Line {
    int64_t hits = 0;
    timing::Cycle cycles = 0;
    timing::Stalls stalls{};
    timing::Cycle longest_wait = 0;
    isa::Index awaited = isa::kNoIndex;  // In its longest wait.
  };

  // With the loops inside it.
  struct Loop {
    isa::Index header = 0;
    int64_t trips = 0;
    timing::Cycle cycles = 0;
    timing::Cycle recorded = 0;
    timing::Stalls stalls{};
  };

  explicit Listing(const Subject& subject) : subject_(subject), lines_(subject.program.size()) {}

  void on_issue(const timing::Issue& issue) override;

  // By instruction.
  const std::vector<Line>& lines() const { return lines_; }

  // Those that ran, in program order.
  std::vector<Loop> loops() const;

  void print(std::ostream& out) const;

 private:
  void print_line(std::ostream& out, isa::Index at) const;
  void print_loops(std::ostream& out) const;

  const Subject& subject_;
  std::vector<Line> lines_;
};

// "counter 120, fetch 4", largest first.
std::string describe(const timing::Stalls& stalls);

}  // namespace wavesim::cli
