// Reports a value that comes from a register or from LDS that was never set, once it reaches a
// store, an address or a branch.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/races/fault.h"
#include "sim/races/path_policy.h"
#include "sim/races/unset_reads.h"

namespace wavesim::races {

class UnsetValues {
 public:
  // `written_lds` has a flag for each byte of LDS that some path writes, or is empty for no check.
  UnsetValues(const sim::Code& code, sim::Workgroup& workgroup, const PathPolicy& policy,
              const UnsetReads& reads, const std::vector<bool>& written_lds, FaultLog& log);

  void before(int wave, isa::Index at);
  void after(const sim::Step& step);

 private:
  // A read of LDS that is never written. Their origins follow those of the registers.
  struct LdsRead {
    isa::Index at;
    int wave;
    int lane;
    uint32_t address;
  };
  struct Use {
    exec::Origin origin;
    isa::Role role;
  };

  void mark_unwritten(const sim::Step& step, const exec::MemoryOperation& operation);
  void report(const sim::Step& step, const Use& use);

  const sim::Code& code_;
  sim::Workgroup& workgroup_;
  const PathPolicy& policy_;
  const UnsetReads& reads_;
  const std::vector<bool>& written_lds_;
  FaultLog& log_;

  std::vector<std::map<exec::Origin, isa::Index>> first_reads_;  // For each wave.
  std::vector<LdsRead> lds_reads_;
  std::vector<Use> uses_;  // By the instruction under way.
};

}  // namespace wavesim::races
