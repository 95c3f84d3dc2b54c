// What the optimizer did, and what it passed over. Indices are the original program's.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "program/finding.h"
#include "program/program.h"

namespace wavesim::opt {

struct Cost {
  int64_t instructions = 0;
  int64_t bytes = 0;
  int64_t cycles = 0;
};

struct Change {
  isa::Index at = 0;
  std::string after;  // Empty: the instruction goes.
  std::string before;
};

struct Rewrite {
  std::string_view pass;
  std::string_view rule;
  isa::Index at = 0;            // The first instruction that it is about.
  std::vector<Change> changes;  // In program order.
};

struct NearMiss {
  std::string_view pass;
  isa::Index at = 0;
  isa::Index other = 0;
  std::string reason;
};

struct Report {
  std::vector<Rewrite> rewrites;  // In the order in which they were made.
  std::vector<NearMiss> near_misses;
  std::vector<Gap> left_alone;  // One for each routine that is not understood.
  Cost before;
  Cost after;
  int64_t padding = 0;  // Instructions that were added after the rewrites.
};

}  // namespace wavesim::opt
