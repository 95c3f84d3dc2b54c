#include "opt/partition.h"

#include <algorithm>
#include <map>

#include "analysis/effects.h"

namespace wavesim::opt {
namespace {

using isa::Index;

// Bounds the cost of each search for readers.
constexpr Index kMaxSegmentLength = 512;

std::vector<Gap> find_opaque_routines(const Program& program) {
  std::map<Index, Gap> by_routine;
  const auto add = [&](const Gap& gap) {
    by_routine.try_emplace(program.routine_of(gap.at).first, gap);
  };
  for (const Gap& gap : program.gaps) {
    if (gap.at < program.size()) add(gap);
  }
  for (Index at = 0; at < program.size(); ++at) {
    if (const auto reason = analysis::makes_routine_opaque(program.code[at]))
      add({at, std::string(*reason)});
  }
  std::vector<Gap> gaps;
  gaps.reserve(by_routine.size());
  for (const auto& [first, gap] : by_routine) gaps.push_back(gap);
  return gaps;
}

// Those routines' blocks, and all that control can reach from them.
std::vector<bool> opaque_blocks(const Program& program, const ControlFlow& flow,
                                const std::vector<Gap>& causes) {
  std::vector<BlockId> pending;
  for (const Gap& cause : causes) {
    const Routine& routine = program.routine_of(cause.at);
    const BlockId last = flow.block_of(routine.end - 1);
    for (BlockId id = flow.block_of(routine.first); id <= last; ++id) pending.push_back(id);
  }
  std::vector<bool> opaque(flow.blocks().size());
  while (!pending.empty()) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (opaque[id]) continue;
    opaque[id] = true;
    for (const BlockId next : flow.successors(id)) pending.push_back(next);
  }
  return opaque;
}

// Code outside the file may enter at any label that the object file keeps, and firmware may start a
// kernel at its entry for preloaded arguments.
std::vector<bool> outside_entries(const Program& program) {
  std::vector<bool> is_entry(program.size() + 1);
  for (const Label& label : program.labels) {
    if (!label.name.starts_with(".L")) is_entry[label.at] = true;
  }
  for (const Routine& routine : program.routines) {
    if (routine.preload_entry != isa::kNoIndex) is_entry[routine.preload_entry] = true;
  }
  return is_entry;
}

bool ends_segment(const isa::Instruction& instruction) {
  return analysis::exec_change(instruction) != analysis::ExecChange::none ||
         analysis::changes_float_mode(instruction) || analysis::reads_everything(instruction);
}

}  // namespace

Partition partition_program(const Program& program, const ControlFlow& flow) {
  Partition partition{.opaque = find_opaque_routines(program)};
  const std::vector<bool> opaque = opaque_blocks(program, flow, partition.opaque);
  const std::vector<bool> is_entry = outside_entries(program);
  partition.segments.resize(flow.blocks().size());
  for (BlockId id = 0; id < flow.blocks().size(); ++id) {
    if (opaque[id]) continue;
    const Block& block = flow.blocks()[id];
    Index first = block.first;
    for (Index next = first + 1; next <= block.end; ++next) {
      if (next == block.end || is_entry[next] || next - first == kMaxSegmentLength ||
          ends_segment(program.code[next - 1])) {
        partition.segments[id].push_back({first, next});
        first = next;
      }
    }
  }
  return partition;
}

}  // namespace wavesim::opt
