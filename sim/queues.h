// The operations of one wave that have no fixed time: each is late until something proves it over.
#pragma once

#include <vector>

#include "sim/fault_log.h"
#include "sim/in_flight.h"
#include "sim/model.h"
#include "sim/register_set.h"

namespace wavesim::sim {

class Queues {
 public:
  // `holds` are those to follow.
  Queues(const Model& model, HoldSet holds, FaultLog& log)
      : model_(model), log_(log), enabled_(holds), queues_(model.hold_count()) {}

  void issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile);

  // Takes on what code outside the program may leave behind.
  void come_from_outside();

  void clear();
  void save(Snapshot& snapshot) const;
  void restore(const Snapshot& snapshot);

 private:
  struct Queue {
    std::vector<Operation> operations;  // In order of rank.
    RegisterSet held;                   // Their registers, and perhaps some that are free again.
  };

  // The instruction that is issuing.
  struct Issue {
    isa::Index at;
    const isa::Instruction& instruction;
    const Profile& profile;
  };

  void wait(HoldId hold, const Issue& issue);
  HoldSet touched_by(const Issue& issue) const;
  void expose(HoldId hold, const Issue& issue);
  bool meet(Operation& operation, size_t exposure, const isa::Operand* operand, const Issue& issue);
  void follow(HoldId hold, const Issue& issue);
  void disorder(HoldId hold, const Issue& issue);
  void open(HoldId hold, const isa::Operand* operand, const Issue& issue);
  void add(Operation operation);
  void empty(HoldId hold);

  // Calls `visit` on each operation, and retires those for which it returns true.
  template <typename Visit>
  void retire_if(HoldId hold, const Visit& visit);

  const Model& model_;
  FaultLog& log_;
  HoldSet enabled_;
  HoldSet active_ = 0;
  Modes modes_;
  std::vector<Queue> queues_;
  std::vector<Operation> next_stages_;
};

}  // namespace wavesim::sim
