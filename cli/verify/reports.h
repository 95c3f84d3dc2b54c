// What `verify` has found, and its reports.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "cli/command.h"
#include "hazards/rulebook.h"
#include "hazards/table.h"
#include "sim/machine.h"
#include "verify/cross_check.h"
#include "verify/llc.h"
#include "verify/matrix.h"
#include "verify/mutation.h"
#include "verify/random_search.h"

namespace wavesim::cli {

// What is compared.
struct Engines {
  isa::Target target;
  std::string table_name;
  std::vector<hazards::Rule> rules;  // Those of the target.
  hazards::Rulebook rulebook;
  sim::Machine machine;
  isa::Scope scope;
  std::string machine_file;  // Empty for the built-in machine.
};

// A cell's probe with its telling gap.
struct Exhibit {
  std::string program;
  std::string timeline;
};

// The findings of `verify --target`. Each option that was given fills its part.
struct Audit {
  const Engines& engines;
  verify::Matrix& matrix;
  std::optional<verify::LlcAudit> llc;
  std::optional<verify::RandomSearch> random;
  std::vector<verify::Mutant> table_mutants;
  std::vector<verify::Mutant> machine_mutants;
  mutable std::optional<sim::Explorer> explorer;  // For exhibits; made on first use.

  // Whether the table or llc parts from the simulator here.
  static bool is_disputed(const verify::Cell& cell);
  Exhibit exhibit(const verify::Cell& cell) const;
  std::string timeline(const verify::Counterexample& example) const;
};

// "valu (dst) to dpp (src0), exact, across a branch"
std::string title_of(const verify::Cell& cell);

// "the table asks 1, the simulator 2 (wait states)"
std::string demands_of(const verify::Cell& cell);

void print_text(const Console& console, const isa::Program& program,
                const verify::CrossCheck& result);
void print_json(std::ostream& out, const isa::Program& program, const verify::CrossCheck& result);

void print_text(std::ostream& out, const Audit& audit);
void print_json(std::ostream& out, const Audit& audit);
void print_html(std::ostream& out, const Audit& audit);

// Writes a file for each disagreement and counterexample. Throws InputError.
void emit_probes(const std::string& folder, const Audit& audit);

}  // namespace wavesim::cli
