// The reads and writes of one wave that happen at a fixed time after issue.
#pragma once

#include <array>
#include <vector>

#include "sim/fault_log.h"
#include "sim/in_flight.h"
#include "sim/model.h"

namespace wavesim::sim {

class Pipeline {
 public:
  Pipeline(const Wiring& wiring, FaultLog& log) : wiring_(wiring), log_(log) {}

  void issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile);

  const std::vector<Access>& save();
  void restore(const std::vector<Access>& accesses);

 private:
  using Ports = std::array<PortId, isa::Instruction::kMaxOperands>;  // One for each operand.

  void catch_up();
  void race_all(isa::Index at, const isa::Instruction& instruction, const Ports& ports,
                PortSet rivals);
  int race(const Access& earlier, isa::Index at, const Touch& later, isa::Role role);
  void leave(isa::Index at);

  const Wiring& wiring_;
  FaultLog& log_;
  std::vector<Access> accesses_;

  // Most instructions can overtake nothing, so accesses are aged and retired only when one could.
  int lag_ = 0;  // Wait states that their ages leave out.
  PortSet busy_ports_ = 0;
};

}  // namespace wavesim::sim
