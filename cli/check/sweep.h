// Works through every program of many files, on many threads, with results in a fixed order.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "cli/check/paths.h"
#include "cli/check/verdict.h"
#include "traces/load.h"

namespace wavesim::cli::check {

// Programs are dealt out in turn; this shard takes those whose number is `index` modulo `count`.
struct Shard {
  size_t index = 0;
  size_t count = 1;
};

struct Sweep {
  traces::LoadOptions options;
  size_t jobs = 1;
  Shard shard;

  // Called on many threads at once. What it throws becomes a skipped or failed verdict.
  std::function<Verdict(const traces::InputFile& file, size_t part)> examine;

  // Called for one verdict at a time, in the order of the files, with the share of the work that is
  // done. Returns whether to go on.
  std::function<bool(Verdict& verdict, double done)> deliver;
};

void run_sweep(const Sweep& sweep, std::span<const SweepFile> files);

}  // namespace wavesim::cli::check
