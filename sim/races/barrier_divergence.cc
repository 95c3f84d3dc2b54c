#include "sim/races/barrier_divergence.h"

#include <algorithm>

#include "support/text.h"

namespace wavesim::races {

void BarrierDivergence::after(const sim::Step& step) {
  WaveState& state = waves_[step.wave];
  if (workgroup_.wave(step.wave).signals > state.barriers.size()) {
    state.barriers.push_back(step.at);
    state.since_barrier.clear();
  } else if (step.exec != 0 && !step.accesses.empty() && !step.accesses[0].is_scalar) {
    state.since_barrier.insert(step.at);
  }
}

// A wave that leaves early does not meet the others again. One that an extra barrier staggers runs
// each later barrier as often as they do.
void BarrierDivergence::finish(Severity severity, FaultLog& log) const {
  const auto count = [](const WaveState& state) { return state.barriers.size(); };
  const auto waiting = std::ranges::max_element(waves_, {}, count);
  for (auto skipping = waves_.begin(); skipping != waves_.end(); ++skipping) {
    if (count(*skipping) == count(*waiting)) continue;
    const isa::Index barrier = waiting->barriers.back();
    const auto shared = std::ranges::find_if(skipping->since_barrier, [&](isa::Index at) {
      return waiting->since_barrier.contains(at);
    });
    if (shared == skipping->since_barrier.end() ||
        std::ranges::count(waiting->barriers, barrier) <=
            std::ranges::count(skipping->barriers, barrier)) {
      continue;
    }
    if (Fault* fault = log.add(kDivergentBarrier, severity, barrier)) {
      fault->finding.message =
          cat("wave ", waiting - waves_.begin(), " waits at this barrier, and wave ",
              skipping - waves_.begin(), " skips it");
      fault->finding.detail = cat("both go on to ", place_of(program_, *shared));
      fault->finding.remedy = "move the barrier out of the code that only some waves run";
    }
  }
}

}  // namespace wavesim::races
