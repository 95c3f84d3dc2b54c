#include "opt/layout.h"

#include <algorithm>
#include <map>

#include "opt/effects.h"

namespace wavesim::opt {
namespace {

using isa::Index;

// Bounds the cost of each search for readers.
constexpr Index kLongestStretch = 512;

std::vector<Gap> find_obscure_routines(const Program& program) {
  std::map<Index, Gap> by_routine;
  const auto add = [&](const Gap& gap) {
    by_routine.try_emplace(program.routine_of(gap.at).first, gap);
  };
  for (const Gap& gap : program.gaps) {
    if (gap.at < program.size()) add(gap);
  }
  for (Index at = 0; at < program.size(); ++at) {
    if (const auto reason = obscures_routine(program.code[at])) add({at, std::string(*reason)});
  }
  std::vector<Gap> gaps;
  gaps.reserve(by_routine.size());
  for (const auto& [first, gap] : by_routine) gaps.push_back(gap);
  return gaps;
}

// Those routines' blocks, and all that control can reach from them.
std::vector<bool> obscure_blocks(const Program& program, const ControlFlow& flow,
                                 const std::vector<Gap>& causes) {
  std::vector<BlockId> pending;
  for (const Gap& cause : causes) {
    const Routine& routine = program.routine_of(cause.at);
    const BlockId last = flow.block_of(routine.end - 1);
    for (BlockId id = flow.block_of(routine.first); id <= last; ++id) pending.push_back(id);
  }
  std::vector<bool> obscure(flow.blocks().size());
  while (!pending.empty()) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (obscure[id]) continue;
    obscure[id] = true;
    for (const BlockId next : flow.successors(id)) pending.push_back(next);
  }
  return obscure;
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

bool ends_stretch(const isa::Instruction& instruction) {
  return exec_change(instruction) != ExecChange::none || changes_float_mode(instruction) ||
         reads_everything(instruction);
}

}  // namespace

Layout lay_out(const Program& program, const ControlFlow& flow) {
  Layout layout{.obscure = find_obscure_routines(program)};
  const std::vector<bool> obscure = obscure_blocks(program, flow, layout.obscure);
  const std::vector<bool> is_entry = outside_entries(program);
  layout.stretches.resize(flow.blocks().size());
  for (BlockId id = 0; id < flow.blocks().size(); ++id) {
    if (obscure[id]) continue;
    const Block& block = flow.blocks()[id];
    Index first = block.first;
    for (Index next = first + 1; next <= block.end; ++next) {
      if (next == block.end || is_entry[next] || next - first == kLongestStretch ||
          ends_stretch(program.code[next - 1])) {
        layout.stretches[id].push_back({first, next});
        first = next;
      }
    }
  }
  return layout;
}

}  // namespace wavesim::opt
