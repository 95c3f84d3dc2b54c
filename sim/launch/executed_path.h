// The way that a wave went, kept as one bit for each branch so that the clock can follow it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "program/program.h"
#include "sim/launch/workgroup.h"
#include "sim/timing/path.h"

namespace wavesim::sim {

// Refers to the program, which must outlive it.
class ExecutedPath {
 public:
  ExecutedPath(const Program& program, isa::Index entry) : program_(&program), entry_(entry) {}

  void add(const Step& step);
  void truncate(int64_t max_steps) { steps_ = std::min(steps_, max_steps); }

  // Back to back. Only the last iteration has the s_endpgm.
  std::unique_ptr<timing::Path> replay(int64_t iterations = 1) const;
  int64_t steps(int64_t iterations = 1) const {
    return steps_ * iterations - (has_end_ ? iterations - 1 : 0);
  }

  bool operator==(const ExecutedPath&) const = default;

 private:
  class Replay;

  const Program* program_;
  isa::Index entry_;
  int64_t steps_ = 0;
  bool has_end_ = false;
  std::vector<bool> is_taken_;
  std::vector<isa::Index> targets_;  // Of jumps and calls through registers.
};

}  // namespace wavesim::sim
