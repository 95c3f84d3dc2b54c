// Runs a program down every path and reports the hazards that happen.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "program/finding.h"
#include "program/program.h"
#include "sim/machines/machine.h"

namespace wavesim::sim {

class Model;

struct ExploreOptions {
  Scope scope;

  // The most instructions to issue over all forks. By default it grows with the program.
  std::optional<int64_t> budget;
};

struct Exploration {
  std::vector<Finding> findings;  // In order of their consumers.
  std::optional<Gap> gap;         // Where the budget ran out, if it did.
  int64_t issued = 0;

  bool complete() const { return !gap; }
};

// Keeps what it learns about each kind of instruction, so use one for many programs, on one thread.
class Explorer {
 public:
  explicit Explorer(const Machine& machine);
  Explorer(Explorer&&) noexcept;
  Explorer& operator=(Explorer&&) noexcept;
  ~Explorer();

  Exploration explore(const Program& program, const ExploreOptions& options = {});

 private:
  std::vector<std::unique_ptr<Model>> models_;  // The machine, then its members.
};

inline Exploration explore(const Program& program, const Machine& machine,
                           const ExploreOptions& options = {}) {
  return Explorer(machine).explore(program, options);
}

}  // namespace wavesim::sim
