// Finds the LDS races and resource faults of one kernel, with or without a launch.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "exec/dispatch.h"
#include "sim/launch/code.h"
#include "sim/races/fault.h"

namespace wavesim::races {

struct Options {
  bool races = true;
  bool resources = true;
  exec::LaunchOptions launch;

  // A compiler's static LDS holds all that it placed there, so what lies past it is dynamic.
  bool is_compiled = false;
};

struct KernelResult {
  std::vector<Fault> faults;
  int64_t lds_instructions = 0;
  std::map<std::string, int64_t> unchecked;  // Some of those, by the reason.
};

// A function counts as a kernel with no descriptor. Throws InputError if a launch is given and does
// not fit the kernel.
KernelResult check_kernel(const sim::Code& code, const Kernel& kernel, const Options& options);

}  // namespace wavesim::races
