// Finds a barrier that some waves wait at while others skip it and go on.
#pragma once

#include <set>
#include <vector>

#include "sim/races/fault.h"

namespace wavesim::races {

class BarrierDivergence {
 public:
  BarrierDivergence(const Program& program, const sim::Workgroup& workgroup)
      : program_(program), workgroup_(workgroup), waves_(workgroup.wave_count()) {}

  void after(const sim::Step& step);

  // Once all waves have ended.
  void finish(Severity severity, FaultLog& log) const;

 private:
  struct WaveState {
    std::vector<isa::Index> barriers;
    std::set<isa::Index> since_barrier;  // Memory instructions with active lanes.
  };

  const Program& program_;
  const sim::Workgroup& workgroup_;
  std::vector<WaveState> waves_;
};

}  // namespace wavesim::races
