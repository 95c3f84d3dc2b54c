// `wavesim verify`: compares the hazard table with the simulator.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/diagnostic.h"
#include "api/machine.h"
#include "hazards/rulebook.h"
#include "hazards/table.h"
#include "sim/machines/model.h"
#include "verify/cross_check.h"
#include "verify/llc.h"
#include "verify/matrix.h"
#include "verify/mutation.h"
#include "verify/random_search.h"

namespace wavesim::api {

inline constexpr int64_t kMaxRandomPrograms = 100'000'000;

struct VerifyOptions {
  InputOptions input;
  std::string rules = "default";
  MachineOptions machine;
  Scope scope;  // --only

  // For verify_table() alone.
  std::optional<int64_t> random;
  int64_t seed = 1;
  bool llc = false;
  bool mutate = false;
};

struct ProgramVerification {
  std::shared_ptr<const wavesim::Program> program;
  verify::CrossCheck cross_check;
  Verdict before;  // What either engine finds in `program`, in the order of cross_check.before.
  Verdict unsafe;  // The errors that the simulator finds once the table has padded it.

  Status status() const;
};

// A program that shows a disagreement, and its timeline.
struct Reproducer {
  std::string program;
  std::string timeline;
};

// Each option that was given fills its part. One thread at a time may use it.
struct TableVerification {
  VerifyOptions options;
  isa::Target target;
  std::vector<hazards::Rule> rules;  // Those of the target.
  hazards::Rulebook rulebook;
  sim::Machine machine;
  std::unique_ptr<verify::Matrix> matrix;
  std::optional<verify::LlcAudit> llc;
  std::optional<verify::RandomSearch> random;
  std::vector<verify::Mutant> table_mutants;
  std::vector<verify::Mutant> machine_mutants;
  // For reproducers; made on first use.
  mutable std::optional<sim::Explorer> explorer;
  mutable std::unique_ptr<sim::Model> model;

  Status status() const;

  // Made on request, as a table can have thousands of disagreements.
  Reproducer reproducer(const verify::Cell& cell) const;
  Reproducer reproducer(const verify::Counterexample& example) const;
};

// Whether the table or llc parts from the simulator here.
bool is_disputed(const verify::Cell& cell);

// Runs both engines on a program, before and after the table has padded it.
ProgramVerification verify_program(const Source& source, const VerifyOptions& options = {});

// Probes every kind of producer against every kind of consumer on `options.input.target`. The parts
// of the result refer to each other, so it stays where it is made.
std::unique_ptr<const TableVerification> verify_table(const VerifyOptions& options);

}  // namespace wavesim::api
