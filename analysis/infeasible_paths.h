// Graphs with fewer infeasible paths. A block is repeated for each state of the scalar registers
// that decide where a later block goes. Past a limit on the copies that state is forgotten, which
// only adds paths.
#pragma once

#include <optional>
#include <span>

#include "program/control_flow.h"
#include "program/program.h"

namespace wavesim::analysis {

// A subroutine inside a kernel returns only to where it was entered from.
ControlFlow match_returns(const Program& program);

// These two give the part of `flow` that `blocks` make up, less some paths; none if no path goes.
// `blocks` are in the graph's order, and have edges only to each other.

// Without the paths that take two branches whose comparisons with constants contradict each other.
std::optional<ControlFlow> prune_by_comparisons(const Program& program, const ControlFlow& flow,
                                                std::span<const BlockId> blocks);

// Without the paths that go against known bits of a register: a flag, or a trip count's parity.
std::optional<ControlFlow> prune_by_bit_tests(const Program& program, const ControlFlow& flow,
                                              std::span<const BlockId> blocks);

}  // namespace wavesim::analysis
