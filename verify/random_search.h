// Looks for a program that the table pads, and in which the simulator still finds anything.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hazards/rulebook.h"
#include "program/finding.h"
#include "program/program.h"
#include "sim/machines/machine.h"

namespace wavesim::verify {

struct Counterexample {
  uint64_t seed = 0;  // ProgramGenerator makes the unshrunk program from it.
  Program padded;     // Shrunk until no one line can go, then padded.
  Finding finding;
};

struct RandomSearch {
  int64_t programs = 0;
  int64_t padded = 0;  // Those in which the table found something to pad.
  int64_t unsafe = 0;
  std::vector<Counterexample> counterexamples;  // One for each rule of the simulator's that failed.
};

// Tries the seeds from `first_seed` on.
RandomSearch search_randomly(const isa::Target& target, const hazards::Rulebook& rulebook,
                             const sim::Machine& machine, int64_t programs, uint64_t first_seed,
                             Scope scope = {});

// A program's labels and instructions, one to a line.
std::string listing_of(const Program& program);

}  // namespace wavesim::verify
