// The report of `wavesim opt`. docs/opt.md describes it.
#pragma once

#include <ostream>
#include <vector>

#include "isa/finding.h"
#include "isa/program.h"
#include "opt/report.h"

namespace wavesim::cli {

struct OptOutcome {
  const isa::Program& before;
  const isa::Program& after;
  const opt::Report& report;           // Indexes `before`.
  std::vector<isa::Finding> findings;  // Those that remain; they index `after`.
};

void print_opt_text(std::ostream& out, const OptOutcome& outcome, bool colour);
void print_opt_json(std::ostream& out, const OptOutcome& outcome);

}  // namespace wavesim::cli
