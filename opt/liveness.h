// Which registers may still be read, on any path and in any lane.
#pragma once

#include <bitset>
#include <vector>

#include "isa/registers.h"
#include "opt/code.h"
#include "opt/layout.h"

namespace wavesim::opt {

using RegisterSet = std::bitset<isa::reg::kCount>;

// For each stretch of each block, the registers whose value at its end may be read later. A VGPR
// counts if that holds for a lane that is active within the stretch.
//
// A write reaches only the active lanes, so the analysis keeps the inactive ones apart: nothing
// ends a value's life in them, and a change of EXEC can make them active again. Nothing is live
// after s_endpgm, and everything is at any other exit.
std::vector<std::vector<RegisterSet>> live_out_of_stretches(const Code& code, const Layout& layout);

}  // namespace wavesim::opt
