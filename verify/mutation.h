// Shows that the comparison can fail: each row and parameter is changed in turn, and the matrix
// should change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hazards/table.h"
#include "sim/machines/machine.h"
#include "verify/matrix.h"

namespace wavesim::verify {

// What became of a mutant. All but the first change no cell.
enum class Outcome : uint8_t {
  noticed,
  hidden,        // It changes a cell once some other rows are taken away.
  at_zero,       // The figure asks for no wait as it is, and moved the other way it changes a cell.
  inapplicable,  // The row cannot act on this chip, or in this mode.
  unexplained,   // The row does nothing, or no probe reaches it.
};

std::string_view name_of(Outcome outcome);

struct Mutant {
  std::string row;
  std::string change;  // "deleted", "`last` 7 to 6"
  Outcome outcome = Outcome::unexplained;
  std::vector<std::string> hidden_by;
  std::string reason;  // Why it is inapplicable.
};

// `matrix` must have been made from these rules, or this machine.
std::vector<Mutant> mutate_table(Matrix& matrix, std::vector<hazards::Rule> rules);
std::vector<Mutant> mutate_machine(Matrix& matrix, sim::Machine machine);

}  // namespace wavesim::verify
