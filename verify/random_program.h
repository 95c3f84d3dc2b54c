// Random programs, dense with hazards, for searches and property tests.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/target.h"
#include "program/program.h"
#include "verify/prototypes.h"

namespace wavesim::verify {

class ProgramGenerator {
 public:
  explicit ProgramGenerator(const isa::Target& target);

  // About `length` instructions on a few registers, with branches, loops, calls, and padding that
  // may or may not be enough. It has nothing that padding cannot cure. Each line is a label or an
  // instruction, for isa::assemble or llvm-mc. A seed gives the same text on every platform.
  std::string generate(uint64_t seed, int length = 30) const;

  // Whether that text is a kernel, or a function that returns to a caller outside it.
  static Entry entry_of(uint64_t seed) { return seed % 4 == 0 ? Entry::function : Entry::kernel; }

 private:
  isa::Target target_;
  std::vector<Prototype> prototypes_;
};

}  // namespace wavesim::verify
