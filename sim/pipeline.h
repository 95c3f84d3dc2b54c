// The reads and writes of one wave that happen at a fixed time after issue.
#pragma once

#include <vector>

#include "sim/fault_log.h"
#include "sim/in_flight.h"
#include "sim/model.h"

namespace wavesim::sim {

class Pipeline {
 public:
  Pipeline(const Wiring& wiring, FaultLog& log) : wiring_(wiring), log_(log) {}

  void issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile);

  std::vector<Access>& accesses() { return accesses_; }

 private:
  void race(Access& earlier, isa::Index at, const Touch& later, isa::Role role);
  void leave(isa::Index at, const isa::Instruction& instruction);

  const Wiring& wiring_;
  FaultLog& log_;
  std::vector<Access> accesses_;
};

}  // namespace wavesim::sim
