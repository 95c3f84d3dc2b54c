// Basic blocks and the edges between them.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "program/program.h"

namespace wavesim {

using BlockId = uint32_t;

// Only the last instruction can branch, jump, call or end the wave.
struct Block {
  isa::Index first = 0;
  isa::Index end = 0;

  // The routine that starts here, if one does.
  const Routine* entry = nullptr;

  // Whether a wave is taken to start here: a routine's first block, or code that nothing reaches.
  bool is_root = false;

  // Whether control can pass to code that is not in the program. Ending the wave is not that.
  bool exits = false;

  isa::Index last() const { return end - 1; }
  std::span<const isa::Instruction> code_in(const Program& program) const {
    return std::span(program.code).subspan(first, end - first);
  }
};

// Refers to the program's routines, which must outlive it. A call that `leaves` has an edge to the
// next instruction; a resolved one reaches it through the callee's return.
class ControlFlow {
 public:
  explicit ControlFlow(const Program& program);

  // Another graph over the same code: a copy of each of `originals`, joined by `edges` between
  // positions in that list. Code that has no copy is left out.
  ControlFlow(const ControlFlow& other, std::span<const BlockId> originals,
              std::vector<std::pair<BlockId, BlockId>> edges);

  // In program order. Copies of one block stand together, and block_of() gives the last.
  const std::vector<Block>& blocks() const { return blocks_; }
  bool covers(isa::Index at) const;
  BlockId block_of(isa::Index at) const;

  // The fall-through successor, if any, comes first.
  std::span<const BlockId> successors(BlockId block) const { return successors_.of(block); }
  std::span<const BlockId> predecessors(BlockId block) const { return predecessors_.of(block); }

  // Every block, in reverse postorder from each root in turn.
  const std::vector<BlockId>& order() const { return order_; }
  uint32_t rank_of(BlockId block) const { return ranks_[block]; }

  // The order in the shortest runs that no edge leads back out of. Once a forward analysis has
  // settled one, it never returns to it.
  size_t stage_count() const { return stage_starts_.size() - 1; }
  std::span<const BlockId> stage(size_t number) const {
    return {order_.begin() + stage_starts_[number], order_.begin() + stage_starts_[number + 1]};
  }

 private:
  struct Edges {
    std::vector<uint32_t> starts;
    std::vector<BlockId> ends;

    std::span<const BlockId> of(BlockId block) const {
      return std::span(ends).subspan(starts[block], starts[block + 1] - starts[block]);
    }
  };

  void split_blocks(const Program& program);
  void link_blocks(const Program& program);
  void invert_edges();
  void order_blocks();
  void find_stages();

  std::vector<Block> blocks_;
  Edges successors_;
  Edges predecessors_;
  std::vector<BlockId> order_;
  std::vector<uint32_t> ranks_;
  std::vector<uint32_t> stage_starts_;
};

}  // namespace wavesim
