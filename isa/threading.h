// Graphs with fewer impossible paths. As in a compiler's jump threading, a block is repeated for
// each state of the scalar registers that decide where a later block goes. Past a limit on the
// copies that state is forgotten, which only adds paths.
#pragma once

#include <optional>
#include <span>

#include "isa/control_flow.h"
#include "isa/program.h"

namespace wavesim::isa {

// A subroutine inside a kernel returns only to where it was entered from.
ControlFlow thread_returns(const Program& program);

// The parts of `flow` that `places` lie in, without the paths that take two branches whose
// comparisons with constants contradict each other. None if there is no such path.
std::optional<ControlFlow> thread_comparisons(const Program& program, const ControlFlow& flow,
                                              std::span<const Index> places);

}  // namespace wavesim::isa
