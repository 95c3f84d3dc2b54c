// Shows that the comparison can fail: each row and figure is spoilt in turn, and the matrix should
// change.
#pragma once

#include <string>
#include <vector>

#include "hazards/table.h"
#include "sim/machine.h"
#include "verify/matrix.h"

namespace wavesim::verify {

struct Mutant {
  std::string row;
  std::string change;  // "deleted", "`last` 7 to 6"
  bool noticed = false;

  // If not noticed: the other rows that ask as much in the cells where this one speaks.
  std::vector<std::string> hidden_by;
};

// `matrix` must have been made from these rules, or this machine.
std::vector<Mutant> mutate_table(Matrix& matrix, const std::vector<hazards::Rule>& rules);
std::vector<Mutant> mutate_machine(Matrix& matrix, const sim::Machine& machine);

}  // namespace wavesim::verify
