#pragma once

#include <string>

#include "cli/views/history.h"

namespace wavesim::cli {

// A trace in Chrome's JSON format, which Perfetto opens: a process for each compute unit and a
// thread for each wave. A microsecond stands for a cycle.
std::string perfetto_trace(const Subject& subject, const History& history);

}  // namespace wavesim::cli
