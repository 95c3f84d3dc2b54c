#include "sim/scoreboard/lds_loads.h"

#include <algorithm>

namespace wavesim::sim {

std::vector<bool> after_loads_to_lds(const Program& program) {
  std::vector<bool> is_after(program.size());
  for (const Routine& routine : program.routines) {
    // A callee may hold the load.
    isa::Index first = routine.first;
    while (first < routine.end &&
           !program.code[first].is_any({isa::Class::to_lds, isa::Class::call})) {
      ++first;
    }
    for (isa::Index at = routine.end; at-- > first;) {
      is_after[at] = true;
      first = std::min(first, std::max(program.code[at].target, routine.first));
    }
  }
  return is_after;
}

}  // namespace wavesim::sim
