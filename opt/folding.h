// The two ways in which a rewrite joins an instruction with the readers of its result.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "opt/region.h"

namespace wavesim::opt {

// The readers of an instruction that can go once each of them does its work: it has no other live
// result, and its sources stay as they are until the last of them. Never empty.
std::optional<std::vector<Index>> readers_that_can_absorb(const Region& region, Index at,
                                                          const Alu& alu);

// Where that is one ALU instruction, which reads the result through one source.
struct SoleUse {
  Index at;
  Alu alu;
  size_t source;
};
std::optional<SoleUse> sole_use(const Region& region, Index at, const Alu& alu);

// Makes every reader use `value` in place of the result, and removes the instruction.
bool forward(Region& region, Index at, const Alu& alu, const Value& value, std::string_view rule);

// The only reader of the result, if it is an ALU instruction whose own result could as well be
// written at `at`.
struct SoleReader {
  Index at;
  Alu alu;
};
std::optional<SoleReader> hoistable_reader(const Region& region, Index at, const Alu& alu);

// Replaces the instruction at `at` and removes the one at `removed`.
bool join(Region& region, Index at, const Alu& joined, Index removed, std::string_view rule);

}  // namespace wavesim::opt
