#include "program/control_flow.h"

#include <algorithm>
#include <numeric>

#include "isa/selector.h"

namespace wavesim {
namespace {

using isa::Class;
using isa::Index;
using isa::Instruction;
using isa::kNoIndex;

constexpr isa::Classes kEndsBlock = {Class::branch, Class::jump, Class::call, Class::end,
                                     Class::rfe};

bool falls_through(const Instruction& instruction, bool is_resolved) {
  if (instruction.is(Class::call)) return !is_resolved || instruction.is(Class::leaves);
  return !instruction.is_any(kEndsBlock) || instruction.is(Class::conditional);
}

// Neither alignment nor a call or trap that never returns runs into the routine below it.
bool runs_into_next_routine(std::span<const Instruction> block) {
  static const isa::Selector never_returns("call | op=s_trap,s_sethalt");
  return !never_returns.matches(block.back()) &&
         !std::ranges::all_of(block, [](const Instruction& one) { return one.is(Class::nop); });
}

}  // namespace

ControlFlow::ControlFlow(const Program& program) {
  split_blocks(program);
  link_blocks(program);
  invert_edges();
  order_blocks();
  find_stages();
}

ControlFlow::ControlFlow(const ControlFlow& other, std::span<const BlockId> originals,
                         std::vector<std::pair<BlockId, BlockId>> edges) {
  std::vector<BlockId> sorted(originals.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, {}, [&](BlockId copy) { return originals[copy]; });
  std::vector<BlockId> ids(sorted.size());
  for (const BlockId copy : sorted) {
    ids[copy] = blocks_.size();
    blocks_.emplace_back(other.blocks_[originals[copy]]).is_root = false;
  }

  std::ranges::stable_sort(edges, {}, [&](const auto& edge) { return ids[edge.first]; });
  successors_.starts.assign(blocks_.size() + 1, 0);
  for (const auto& [from, to] : edges) {
    ++successors_.starts[ids[from] + 1];
    successors_.ends.push_back(ids[to]);
  }
  std::partial_sum(successors_.starts.begin(), successors_.starts.end(),
                   successors_.starts.begin());
  invert_edges();
  order_blocks();
  find_stages();
}

BlockId ControlFlow::block_of(Index at) const {
  return std::ranges::upper_bound(blocks_, at, {}, &Block::first) - blocks_.begin() - 1;
}

bool ControlFlow::covers(Index at) const {
  return !blocks_.empty() && blocks_[0].first <= at && at < blocks_[block_of(at)].end;
}

void ControlFlow::split_blocks(const Program& program) {
  std::vector<Index> starts;
  std::vector<Index> targets;
  for (Index at = 0; const Instruction& instruction : program.code) {
    ++at;
    if (!instruction.is_any(kEndsBlock)) continue;
    starts.push_back(at);
    if (instruction.target != kNoIndex) targets.push_back(instruction.target);
  }
  starts.push_back(program.size());
  for (const Routine& routine : program.routines) {
    targets.push_back(routine.first);
    if (routine.preload_entry != kNoIndex) targets.push_back(routine.preload_entry);
  }
  for (const Jump& jump : program.jumps) targets.push_back(jump.to);
  std::ranges::sort(targets);
  const auto middle = starts.insert(starts.end(), targets.begin(), targets.end());
  std::inplace_merge(starts.begin(), middle, starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  blocks_.reserve(starts.size() - 1);
  for (size_t i = 1; i < starts.size(); ++i) blocks_.push_back({starts[i - 1], starts[i]});
  for (const Routine& routine : program.routines) {
    blocks_[block_of(routine.first)].entry = &routine;
    if (routine.preload_entry < routine.end)
      blocks_[block_of(routine.preload_entry)].is_root = true;
  }
}

void ControlFlow::link_blocks(const Program& program) {
  std::vector<Index> targets;
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    Block& block = blocks_[id];
    const Instruction& last = program.code[block.last()];
    targets.clear();
    if (last.target != kNoIndex) targets.push_back(last.target);
    for (const Jump& jump :
         std::ranges::equal_range(program.jumps, block.last(), {}, &Jump::from)) {
      if (jump.to != last.target) targets.push_back(jump.to);
    }
    block.exits = last.is(Class::leaves) ||
                  (targets.empty() && last.is_any(kEndsBlock) && !last.is(Class::end));
    if (falls_through(last, !targets.empty()) &&
        std::ranges::find(targets, block.end) == targets.end()) {
      const bool ends_routine = id + 1 < blocks_.size() && blocks_[id + 1].entry != nullptr;
      const bool goes_on = !ends_routine || runs_into_next_routine(block.code_in(program));
      targets.insert(targets.begin(), goes_on ? block.end : program.size());
    }
    successors_.starts.push_back(successors_.ends.size());
    for (const Index target : targets) {
      if (target >= program.size()) {
        block.exits = true;
      } else {
        successors_.ends.push_back(target == block.end ? id + 1 : block_of(target));
      }
    }
  }
  successors_.starts.push_back(successors_.ends.size());
}

void ControlFlow::invert_edges() {
  predecessors_.starts.assign(blocks_.size() + 1, 0);
  for (const BlockId to : successors_.ends) ++predecessors_.starts[to + 1];
  std::partial_sum(predecessors_.starts.begin(), predecessors_.starts.end(),
                   predecessors_.starts.begin());
  predecessors_.ends.resize(successors_.ends.size());
  std::vector<uint32_t> next = predecessors_.starts;
  for (BlockId from = 0; from < blocks_.size(); ++from) {
    for (const BlockId to : successors(from)) predecessors_.ends[next[to]++] = from;
  }
}

void ControlFlow::order_blocks() {
  std::vector<bool> seen(blocks_.size());
  std::vector<std::pair<BlockId, size_t>> stack;  // With the number of successors left to visit.
  const auto visit = [&](BlockId block) {
    if (seen[block]) return;
    seen[block] = true;
    stack.emplace_back(block, successors(block).size());
  };
  const auto order_from = [&](BlockId root) {
    const auto start = std::ssize(order_);
    blocks_[root].is_root = true;
    for (visit(root); !stack.empty();) {
      auto& [block, left] = stack.back();
      if (left > 0) {
        visit(successors(block)[--left]);
      } else {
        order_.push_back(block);
        stack.pop_back();
      }
    }
    std::reverse(order_.begin() + start, order_.end());
  };
  for (BlockId block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block].entry != nullptr) order_from(block);
  }
  for (BlockId block = 0; block < blocks_.size(); ++block) {
    if (!seen[block]) order_from(block);
  }
  ranks_.resize(blocks_.size());
  for (uint32_t rank = 0; rank < order_.size(); ++rank) ranks_[order_[rank]] = rank;
}

void ControlFlow::find_stages() {
  stage_starts_ = {0};
  uint32_t last_needed = 0;
  for (uint32_t rank = 0; rank < order_.size(); ++rank) {
    for (const BlockId from : predecessors(order_[rank])) {
      last_needed = std::max(last_needed, ranks_[from]);
    }
    if (last_needed <= rank) stage_starts_.push_back(rank + 1);
  }
}

}  // namespace wavesim
