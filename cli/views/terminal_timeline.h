// One wave's instructions against time, with each hazard marked.
#pragma once

#include <ostream>
#include <vector>

#include "cli/views/view.h"

namespace wavesim::cli {

class TerminalTimeline : public timing::Listener {
 public:
  // Shows `rows` of the wave's instructions, after the first `skipped`.
  TerminalTimeline(const Subject& subject, timing::WaveId wave, int64_t skipped, int64_t rows)
      : subject_(subject), wave_(wave), skipped_(skipped), rows_(rows) {}

  void on_issue(const timing::Issue& issue) override;

  // A hazard that these rows do not show gets a timeline of its own.
  void print(std::ostream& out) const;

 private:
  bool shows(const isa::Finding& hazard) const;

  const Subject& subject_;
  timing::WaveId wave_;
  int64_t skipped_;
  int64_t rows_;
  int64_t seen_ = 0;
  std::vector<timing::Issue> issues_;
};

}  // namespace wavesim::cli
