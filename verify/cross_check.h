// Both engines on one program, before and after the table has padded it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hazards/rulebook.h"
#include "isa/edit.h"
#include "isa/finding.h"
#include "sim/explorer.h"

namespace wavesim::verify {

// One hazard, as each engine saw it.
struct Sighting {
  std::optional<isa::Finding> table;
  std::optional<isa::Finding> simulator;

  const isa::Finding& any() const { return table ? *table : *simulator; }
};

// What the table put at one instruction, and the hazard that the simulator had there.
struct Padding {
  isa::Index at = 0;
  std::vector<std::string> lines;
  std::optional<isa::Finding> need;
};

struct CrossCheck {
  std::vector<Sighting> before;
  std::vector<Padding> padding;
  isa::Draft padded;
  std::vector<Sighting> after;  // These index padded.program().
  std::optional<isa::Gap> gap;  // Where the simulator's budget ran out, in the original.

  // The errors that the simulator finds in code that the table passes.
  std::vector<isa::Finding> unsafe() const;
};

// `program` must outlive the result.
CrossCheck cross_check(const isa::Program& program, const hazards::Rulebook& rulebook,
                       sim::Explorer& explorer, isa::Scope scope = {});

}  // namespace wavesim::verify
