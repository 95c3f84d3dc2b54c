// Executes every workgroup of a launch, on all cores.
#pragma once

#include <cstdint>
#include <functional>

#include "exec/dispatch.h"
#include "sim/launch/code.h"
#include "sim/launch/policy.h"
#include "sim/launch/workgroup.h"

namespace wavesim::sim {

struct GridOptions {
  unsigned threads = 0;  // 0: one for each core.

  // For one workgroup, and for all that a grid spends on polling while nothing else moves.
  uint64_t max_instructions = Workgroup::kDefaultMaxInstructions;

  // A grid whose first workgroups show that it would execute more than this is refused.
  uint64_t max_total_instructions = 100'000'000'000;

  Policy* policy = nullptr;      // Default: a DefaultPolicy.
  Observer* observer = nullptr;  // It sees workgroup 0 only, from one thread.

  // Called as workgroups end, by one thread at a time. What it throws ends the launch.
  std::function<void(uint64_t ended, uint64_t total)> progress;
};

// Afterwards the arguments' buffers hold the results, and say which bytes are unknown.
// Throws ExecutionError.
RunSummary run_grid(const Code& code, exec::Dispatch& dispatch, const GridOptions& options = {});

}  // namespace wavesim::sim
