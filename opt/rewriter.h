// Runs the passes over a whole program until none of them changes anything.
#pragma once

#include <map>
#include <vector>

#include "opt/passes.h"
#include "opt/region.h"
#include "program/edit_list.h"

namespace wavesim::opt {

struct Rewriting {
  std::vector<Edit> edits;
  std::vector<Rewrite> rewrites;
  std::vector<NearMiss> near_misses;
};

class Rewriter {
 public:
  // All of these must outlive it.
  Rewriter(const Program& program, const ControlFlow& flow, const Options& options,
           const hazards::Rulebook& rulebook, const sim::Parameters& parameters);

  const Partition& partition() const { return partition_; }

  // Starts from the original each time.
  Rewriting run(const std::vector<bool>& pinned);

 private:
  TargetInfo& target_info_for(const Routine& routine);
  std::vector<NearMiss> run_to_fixed_point(const PassContext& context, Segment segment,
                                           const RegisterSet& live_out) const;

  const Program& program_;
  const ControlFlow& flow_;
  const Options& options_;
  const hazards::Rulebook& rulebook_;
  const sim::Parameters& parameters_;
  std::vector<Pass> passes_;
  Partition partition_;
  std::vector<std::optional<FloatMode>> float_modes_;  // One for each routine.
  std::vector<bool> is_symbolic_;                      // One for each instruction.
  std::map<int, TargetInfo> target_infos_;             // By wave size.
};

}  // namespace wavesim::opt
