// A program as the clock needs it. What is made here refers to its arguments.
#pragma once

#include <string>
#include <vector>

#include "api/run/workload.h"
#include "sim/timing/route.h"

namespace wavesim::api {

// Reads the values of --take and --trips. Throws InputError.
timing::Steering steering_of(const std::vector<std::string>& takes,
                             const std::vector<std::string>& trips, const timing::Loops& loops);

// The way that one kernel's waves take.
struct KernelPath {
  struct Loop {
    isa::Index header = 0;
    int64_t trips = 0;
  };

  // A conditional branch that neither repeats nor leaves a loop.
  struct Branch {
    isa::Index at = 0;
    bool taken = false;
  };

  const Routine* routine = nullptr;
  int64_t steps = 0;
  std::vector<Loop> loops;
  std::vector<Branch> branches;
};

// One for each kernel. Throws InputError if the paths are too long to simulate.
std::vector<KernelPath> paths_of(const timing::Loops& loops, const timing::Steering& steering);

struct Occupancy {
  int simds = 1;
  int waves_per_simd = 1;
  int workgroup_waves = 1;
};

// Throws InputError if that is too much to simulate.
Workload workload_of(const timing::Loops& loops, const timing::Steering& steering,
                     const std::vector<KernelPath>& paths, const Occupancy& occupancy);

// The label at an instruction or else its line, as --take and --trips accept it.
std::string name_of_place(const wavesim::Program& program, isa::Index at);

}  // namespace wavesim::api
