// The reads and writes of one wave that happen at a fixed time after issue.
#pragma once

#include <array>
#include <vector>

#include "sim/machines/model.h"
#include "sim/scoreboard/fault_log.h"
#include "sim/scoreboard/in_flight.h"

namespace wavesim::sim {

class Pipeline {
 public:
  Pipeline(const Wiring& wiring, FaultLog& log) : wiring_(wiring), log_(log) {}

  void issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile);

  const std::vector<PendingAccess>& save();
  void restore(const std::vector<PendingAccess>& accesses);

 private:
  using Ports = std::array<PortId, isa::Instruction::kMaxOperands>;  // One for each operand.

  void catch_up();
  void race_all(isa::Index at, const isa::Instruction& instruction, const Ports& ports,
                PortSet conflicting);
  int race(const PendingAccess& earlier, isa::Index at, const PortAccess& later, isa::Role role);
  void leave(isa::Index at);

  const Wiring& wiring_;
  FaultLog& log_;
  std::vector<PendingAccess> accesses_;

  // Most instructions can overtake nothing, so accesses are aged and retired only when one could.
  int lag_ = 0;  // Wait states that their ages leave out.
  PortSet busy_ports_ = 0;
};

}  // namespace wavesim::sim
