// Both engines on one program, before and after the table has padded it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hazards/rulebook.h"
#include "program/edit_list.h"
#include "program/finding.h"
#include "sim/scoreboard/explorer.h"

namespace wavesim::verify {

// One hazard, as each engine saw it.
struct MatchedFinding {
  std::optional<Finding> table;
  std::optional<Finding> simulator;

  const Finding& any() const { return table ? *table : *simulator; }
};

// What the table put at one instruction, and the hazard that the simulator had there.
struct Padding {
  isa::Index at = 0;
  std::vector<std::string> lines;
  std::optional<Finding> need;
};

struct CrossCheck {
  std::vector<MatchedFinding> before;
  std::vector<Padding> padding;
  EditList padded;
  std::vector<MatchedFinding> after;  // These index padded.program().
  std::optional<wavesim::Gap> gap;    // Where the simulator's budget ran out, in the original.

  // The errors that the simulator finds in code that the table passes.
  std::vector<Finding> unsafe() const;
};

// `program` must outlive the result.
CrossCheck cross_check(const Program& program, const hazards::Rulebook& rulebook,
                       sim::Explorer& explorer, Scope scope = {});

}  // namespace wavesim::verify
