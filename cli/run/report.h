// Simulates a workload with the views that the options ask for, and writes them.
#pragma once

#include "cli/command.h"
#include "cli/views/view.h"

namespace wavesim::cli {

// Throws InputError.
Status simulate_and_report(Subject& subject, const Arguments& arguments, const Console& console);

}  // namespace wavesim::cli
