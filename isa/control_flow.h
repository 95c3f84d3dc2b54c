// Basic blocks and the edges between them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isa/program.h"

namespace wavesim::isa {

using BlockId = uint32_t;

// Only the last instruction can branch, jump, call or end the wave.
struct Block {
  Index first = 0;
  Index end = 0;

  // The routine that starts here, if one does.
  const Routine* entry = nullptr;

  // Whether a wave is taken to start here: a routine's first block, or code that nothing reaches.
  bool is_root = false;

  // Whether control can pass to code that is not in the program. Ending the wave is not that.
  bool exits = false;

  Index last() const { return end - 1; }
};

// Refers to the program's routines, which must outlive it. A call that `leaves` has an edge to the
// next instruction; a resolved one reaches it through the callee's return.
class ControlFlow {
 public:
  explicit ControlFlow(const Program& program);

  // In program order.
  const std::vector<Block>& blocks() const { return blocks_; }
  BlockId block_of(Index at) const;

  // The fall-through successor, if any, comes first.
  std::span<const BlockId> successors(BlockId block) const { return successors_.of(block); }
  std::span<const BlockId> predecessors(BlockId block) const { return predecessors_.of(block); }

  // Every block, in reverse postorder from each root in turn.
  const std::vector<BlockId>& order() const { return order_; }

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

  std::vector<Block> blocks_;
  Edges successors_;
  Edges predecessors_;
  std::vector<BlockId> order_;
};

}  // namespace wavesim::isa
