// A peephole optimizer and load/store merger for finished assembly.
#pragma once

#include "opt/options.h"
#include "opt/report.h"
#include "program/edit_list.h"

namespace wavesim::hazards {
struct Table;
}
namespace wavesim::sim {
struct Machine;
}

namespace wavesim::opt {

// Rewrites and pads `edit_list`, which must have no edits yet. No block ends up slower than padding
// alone would make it, and neither engine finds a hazard that padding alone would not leave.
// Throws InputError if a pass is unknown.
Report optimize(EditList& edit_list, const hazards::Table& table, const sim::Machine& machine,
                const Options& options = {});

}  // namespace wavesim::opt
