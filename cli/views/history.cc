#include "cli/views/history.h"

#include <algorithm>
#include <limits>

namespace wavesim::cli {
namespace {

int32_t narrow(timing::Cycle cycles) {
  return static_cast<int32_t>(std::min<timing::Cycle>(cycles, std::numeric_limits<int32_t>::max()));
}

}  // namespace

History::History(const Workload& workload)
    : workload_(workload),
      waves_(workload.waves.size()),
      room_(workload.batches.size(), workload.steps <= kMostEntries
                                         ? kMostEntries
                                         : kMostEntries / std::ssize(workload.batches)) {}

void History::on_issue(const timing::Issue& issue) {
  if (--room_[workload_.waves[issue.wave].batch] < 0) {
    complete_ = false;
    return;
  }
  Wave& wave = waves_[issue.wave];
  if (wave.entries.empty()) wave.start = issue.arrival;
  const timing::Cycle stalled = issue.stalls.total();
  wave.entries.push_back({issue.at, narrow(stalled), narrow(issue.cycles() - stalled),
                          narrow(issue.result - issue.done), issue.stalls.largest(), issue.unit,
                          issue.awaited});
}

}  // namespace wavesim::cli
