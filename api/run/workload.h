// What `run` simulates: waves, where and when they start, and the path of each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/timing/clock.h"

namespace wavesim::api {

namespace timing = sim::timing;

struct Workload {
  struct Wave {
    std::string name;
    size_t batch = 0;
    timing::Launch launch;
  };

  // The waves that share a compute unit. A trace's batches run side by side, and a file's kernels
  // one after the other.
  struct Batch {
    std::string name;
    std::vector<timing::Launch> launches;
  };

  std::vector<Wave> waves;  // By WaveId.
  std::vector<Batch> batches;
  bool side_by_side = false;
  timing::Extent extent = timing::Extent::sample;
  int64_t steps = 0;
  timing::OpenPath open;

  // To the last batch.
  void add_wave(std::string name, timing::Launch launch) {
    launch.wave = waves.size();
    batches.back().launches.push_back(launch);
    waves.push_back({std::move(name), batches.size() - 1, launch});
  }

  void simulate(const timing::Plan& plan, std::span<timing::Listener* const> listeners) const {
    for (const Batch& batch : batches)
      timing::simulate(plan, batch.launches, open, listeners, extent);
  }
};

}  // namespace wavesim::api
