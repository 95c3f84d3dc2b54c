// Optimizes a program given as text, and holds the result against two witnesses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "opt/optimizer.h"
#include "program/program.h"

namespace wavesim::test {

struct Optimized {
  Program program;
  opt::Report report;
};

Program padded(const Program& program);
Optimized optimized(const Program& program, const opt::Options& options);

// One line for each label and instruction.
std::string text_of(const Program& program);

// What the interpreter finds different after the two, from the state of this seed; empty if
// nothing.
std::string difference(const Program& before, const Program& after, const opt::Options& options,
                       uint32_t seed);

// What llvm-mc has to say against `text`; none where it is not installed.
std::optional<std::string> assembler_errors(const std::string& text, const isa::Target& target);

}  // namespace wavesim::test
