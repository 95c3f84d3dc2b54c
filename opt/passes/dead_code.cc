// Removes ALU instructions whose results nothing reads. Loads stay: they may be prefetches.
#include "opt/passes.h"
#include "opt/region.h"

namespace wavesim::opt {

void remove_dead_code(Region& region) {
  for (const Index at : std::views::reverse(region.indices())) {
    if (region.alu(at) && region.writes_are_dead(at)) region.propose("dead", {{at}});
  }
}

}  // namespace wavesim::opt
