#include "sim/launch/main_loop.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/launch/workgroup.h"

namespace wavesim::sim {
namespace {

using isa::Index;

constexpr int kMaxTrials = 12;
constexpr int64_t kMaxTrialInstructions = 200'000;

std::vector<Index> main_headers(const timing::Loops& loops, const timing::Steering& steering,
                                const Routine& routine) {
  std::vector<Index> steered;
  std::vector<std::pair<Index, uint32_t>> innermost;
  uint32_t largest = 0;
  for (BlockId block = loops.block_of(routine.first); block <= loops.block_of(routine.end - 1);
       ++block) {
    const timing::LoopId id = loops.loop_of(block);
    if (id == timing::kNoLoop || loops.all()[id].header != block) continue;
    const Index header = loops.flow().blocks()[block].first;
    if (steering.trips.contains(id)) steered.push_back(header);
    if (loops.all()[id].height != 0) continue;
    innermost.emplace_back(header, loops.all()[id].instructions);
    largest = std::max(largest, innermost.back().second);
  }
  if (!steered.empty()) return steered;
  std::vector<Index> headers;
  for (const auto& [header, size] : innermost) {
    if (2 * size >= largest) headers.push_back(header);
  }
  return headers;
}

bool enters_any(const PathSummary& path, const std::vector<Index>& headers) {
  return std::ranges::any_of(headers, [&](Index header) {
    const auto loop = path.loops.find(header);
    return loop != path.loops.end() && loop->second.trips > 0;
  });
}

}  // namespace

std::optional<Index> find_branch_to_reverse(const Code& code, exec::Dispatch& dispatch,
                                            const timing::Loops& loops,
                                            const timing::Steering& steering,
                                            const PathSummary& path) {
  const std::vector<Index> headers =
      main_headers(loops, steering, code.program().routine_of(dispatch.entry()));
  if (headers.empty() || enters_any(path, headers)) return std::nullopt;

  int trials = 0;
  for (auto next = path.branches.lower_bound(headers.back()); next != path.branches.begin();) {
    const auto& [at, branch] = *--next;
    if (branch.basis != Basis::assumed) continue;
    if (++trials > kMaxTrials) break;
    SteeredPolicy policy(loops, steering, dispatch.entry(), dispatch.waves_per_workgroup(),
                         kMaxTrialInstructions);
    policy.reverse(at);
    Workgroup workgroup(code, dispatch, policy);
    workgroup.stop_at(FatalFaults::none);
    try {
      while (!workgroup.has_ended() && workgroup.summary().executed < kMaxTrialInstructions) {
        workgroup.run_turn();
        if (enters_any(policy.summary(), headers)) return at;
      }
    } catch (const ExecutionError&) {
      continue;  // A deadlock is no way there.
    }
  }
  return std::nullopt;
}

}  // namespace wavesim::sim
