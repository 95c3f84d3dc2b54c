// Optimizes a program given as text, and holds the result against two witnesses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/program.h"
#include "opt/optimizer.h"

namespace wavesim::test {

struct Optimized {
  isa::Program program;
  opt::Report report;
};

isa::Program padded(const isa::Program& program);
Optimized optimized(const isa::Program& program, const opt::Options& options);

// One line for each label and instruction.
std::string text_of(const isa::Program& program);

// What the interpreter finds different after the two, from the state of this seed; empty if
// nothing.
std::string difference(const isa::Program& before, const isa::Program& after,
                       const opt::Options& options, uint32_t seed);

// What llvm-mc has to say against `text`; none where it is not installed.
std::optional<std::string> assembler_errors(const std::string& text, const isa::Target& target);

}  // namespace wavesim::test
