// What mutation needs to know of an engine's data, be that a table or a machine.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "verify/gap_search.h"
#include "verify/matrix.h"
#include "verify/mutation.h"

namespace wavesim::verify {

struct MutationSubject {
  struct Parameter {
    std::string field;
    int* value = nullptr;  // In the data that `compile` reads.
    int step = -1;         // The way that asks for less.
    std::string counts;    // If set, a selector of the instructions that it counts.
  };

  struct Row {
    std::string name;
    std::string rule;                // What findings call it.
    std::vector<std::string> needs;  // Selectors. It acts only where each finds an instruction.
    bool needs_replay = false;
    std::vector<size_t> depends_on;  // The rows without which it can do nothing.
    std::vector<Parameter> parameters;
  };

  using RowSet = std::vector<bool>;
  using Engine = std::function<Answer(const Probe&)>;

  std::vector<Row> rows;
  std::function<Engine(const RowSet&)> compile;  // The engine with only these rows.
  Answer Cell::* answer = nullptr;               // What it said with all of them.
};

std::vector<Mutant> mutate(Matrix& matrix, const MutationSubject& subject);

}  // namespace wavesim::verify
