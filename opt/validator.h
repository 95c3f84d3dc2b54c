// Holds a rewritten and padded program against the same program with padding alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hazards/rulebook.h"
#include "program/control_flow.h"
#include "program/edit_list.h"
#include "sim/scoreboard/explorer.h"

namespace wavesim::opt {

struct Regression {
  std::optional<BlockId> block;  // Of the original. None: the program as a whole.
  std::string reason;
};

class Validator {
 public:
  // `flow` is that of the edit list's original. The last three must outlive it.
  Validator(const EditList& baseline, const ControlFlow& flow, const hazards::Rulebook& rulebook,
            const sim::Machine& machine);

  // Blocks that are slower, have padding in a clause, or in which either engine finds a new or a
  // worse hazard.
  std::vector<Regression> regressions_in(const EditList& edit_list);

 private:
  struct Metrics {
    // The wait states that are missing, by original consumer and rule.
    std::map<std::pair<isa::Index, std::string>, int> hazards;
    std::set<isa::Index> padded_clauses;
    std::vector<int64_t> block_cycles;
    int64_t cycles = 0;
  };

  Metrics measure(const EditList& edit_list);

  const ControlFlow& flow_;
  const hazards::Rulebook& rulebook_;
  const sim::Machine& machine_;
  sim::Explorer explorer_;
  Metrics baseline_;
};

}  // namespace wavesim::opt
