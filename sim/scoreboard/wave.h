// One wavefront, as far as hazards go. Time is counted in issue slots, at the fastest legal issue.
#pragma once

#include "sim/machines/model.h"
#include "sim/scoreboard/fault_log.h"
#include "sim/scoreboard/in_flight.h"
#include "sim/scoreboard/pipeline.h"
#include "sim/scoreboard/queues.h"

namespace wavesim::sim {

class Wave {
 public:
  // All three must outlive the wave.
  Wave(const Model& model, const Workload& workload, FaultLog& log)
      : model_(model),
        workload_(workload),
        pipeline_(model.wiring(), log),
        queues_(model, workload, log) {}

  void start(Entry entry) {
    pipeline_.restore({});
    queues_.clear();
    if (entry == Entry::function) queues_.come_from_outside(model_.entry_boards());
  }

  void issue(isa::Index at) {
    const isa::Instruction& instruction = workload_.program->code[at];
    const Profile& profile = *workload_.profiles[at];
    if (workload_.ports) pipeline_.issue(at, instruction, profile);
    queues_.issue(at, instruction, profile);
  }

  void save(Snapshot& snapshot) {
    snapshot.accesses = pipeline_.save();
    queues_.save(snapshot);
  }

  void restore(const Snapshot& snapshot) {
    pipeline_.restore(snapshot.accesses);
    queues_.restore(snapshot);
  }

 private:
  const Model& model_;
  const Workload& workload_;
  Pipeline pipeline_;
  Queues queues_;
};

}  // namespace wavesim::sim
