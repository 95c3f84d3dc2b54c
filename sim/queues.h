// The operations of one wave that have no fixed time: each is late until something proves it over.
#pragma once

#include <array>
#include <vector>

#include "sim/fault_log.h"
#include "sim/in_flight.h"
#include "sim/model.h"

namespace wavesim::sim {

class Queues {
 public:
  Queues(const Model& model, const Workload& workload, FaultLog& log)
      : model_(model),
        program_(*workload.program),
        log_(log),
        enabled_(workload.holds),
        queues_(model.hold_count()) {}

  void issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile);

  // Forgets all operations, and takes on those of `holds` that code outside may have left open.
  void come_from_outside(HoldSet holds);

  void clear();
  void save(Snapshot& snapshot) const;
  void restore(const Snapshot& snapshot);

 private:
  // The instruction that is issuing.
  struct Issue {
    isa::Index at;
    const isa::Instruction& instruction;
    const Profile& profile;
  };

  void wait(HoldId hold, const Issue& issue);
  HoldSet touched_by(const Issue& issue);
  HoldSet holders_of(isa::RegisterRange registers, HoldSet among);
  void expose(HoldId hold, const Issue& issue);
  bool meet(Operation& operation, size_t exposure, const isa::Operand* operand, const Issue& issue);
  bool may_share_address(const Operation& operation, Exposure::Address address,
                         isa::Index at) const;
  void keep_the_rest(const Operation& operation, isa::RegisterRange closed);
  void follow(HoldId hold, const Issue& issue);
  void disorder(HoldId hold, const Issue& issue);
  void open(HoldId hold, const isa::Operand* operand, const Issue& issue);
  void add(Operation operation);
  void take_registers(const Operation::Key& key);
  void empty(HoldId hold);

  // Calls `visit` on each operation, and retires those for which it returns true.
  template <typename Visit>
  void retire_if(HoldId hold, const Visit& visit);

  const Model& model_;
  const isa::Program& program_;
  FaultLog& log_;
  HoldSet enabled_;
  HoldSet active_ = 0;
  Modes modes_;
  std::vector<std::vector<Operation>> queues_;  // For each hold, in order of rank.

  // For each register, the holds that have it, and perhaps some that have let go of it.
  std::array<HoldSet, isa::reg::kCount> holders_{};
  std::vector<Operation> next_stages_;
};

}  // namespace wavesim::sim
