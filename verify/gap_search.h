// Asks each engine for the narrowest gap with which it passes a probe.
#pragma once

#include <string>
#include <vector>

#include "hazards/rulebook.h"
#include "isa/waits.h"
#include "sim/scoreboard/explorer.h"
#include "verify/probe.h"

namespace wavesim::verify {

// What an engine says of a probe. Widths are in the gap's steps, or kNever.
struct Answer {
  int without_errors = 0;
  int without_findings = 0;
  std::vector<std::string> rules;  // Of the findings with no gap.
  std::vector<std::string> rows;   // What they come from: rules, or rows of the machine.
  std::vector<isa::Counter> counters;

  bool asks_the_same(const Answer& other) const {
    return without_errors == other.without_errors && without_findings == other.without_findings;
  }
};

Answer ask_table(ProbeBuilder& probe_builder, const Probe& probe,
                 const hazards::Rulebook& rulebook);
Answer ask_simulator(ProbeBuilder& probe_builder, const Probe& probe, sim::Explorer& explorer);

// The rules of the simulator's findings with no gap.
std::vector<std::string> rules_of(ProbeBuilder& probe_builder, const Probe& probe,
                                  sim::Explorer& explorer);

}  // namespace wavesim::verify
