// Executes every workgroup of a launch, on all cores.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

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

  // If set, only as many workgroups run as execute about this much: the first ones and the last.
  std::optional<uint64_t> sample_instructions;

  FatalFaults fatal_faults = FatalFaults::all;
  std::function<std::unique_ptr<Interceptor>()> make_interceptor;

  Policy* first_policy = nullptr;  // For workgroup 0, in place of the next.
  Policy* policy = nullptr;        // Default: a DefaultPolicy.
  Observer* observer = nullptr;    // It sees workgroup 0 only, from one thread.

  // Called as workgroups end, by one thread at a time. What it throws ends the launch.
  std::function<void(uint64_t ended, uint64_t total)> progress;
};

struct GridResult {
  RunSummary summary;
  uint64_t workgroups = 0;  // That were started.
  std::optional<ExecutionError> error;
};

// Afterwards the arguments' buffers hold the results, and say which bytes are unknown.
GridResult try_grid(const Code& code, exec::Dispatch& dispatch, const GridOptions& options = {});

// The same, but throws ExecutionError.
RunSummary run_grid(const Code& code, exec::Dispatch& dispatch, const GridOptions& options = {});

}  // namespace wavesim::sim
