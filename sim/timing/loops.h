// The loops of a program. A call is taken as one step, so it never closes a loop.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "program/control_flow.h"
#include "program/program.h"

namespace wavesim::sim::timing {

using LoopId = uint32_t;
inline constexpr LoopId kNoLoop = std::numeric_limits<LoopId>::max();

struct Loop {
  BlockId header = 0;
  LoopId parent = kNoLoop;  // Comes later in the list than its children.
  uint32_t instructions = 0;
  uint32_t height = 0;  // The levels of loops inside it.
  bool can_leave = false;
  uint32_t last_exit = 0;  // The rank of the last block that can leave it.

  // Its place in a preorder walk of the loops, and the end of its descendants' places.
  uint32_t number = 0;
  uint32_t end_number = 1;

  // Of SCC, VCC and EXEC, a bit for each that an exit tests, and for each that the loop writes.
  uint8_t tested = 0;
  uint8_t written = 0;

  // Whether a wave that makes a second trip never leaves.
  bool has_invariant_exits() const { return (tested & written) == 0; }
};

// How a block ends. Walks ask this often, and the instructions lie far apart in memory.
enum class Ending : uint8_t {
  plain,
  may_end_code,  // A conditional branch, of which one way runs off the end of the code.
  call,
  returns,
};

// Refers to the program, which must outlive it.
class Loops {
 public:
  explicit Loops(const Program& program);

  const Program& program() const { return program_; }
  const ControlFlow& flow() const { return flow_; }
  const std::vector<Loop>& all() const { return loops_; }

  // The innermost one.
  LoopId loop_of(BlockId block) const { return loop_of_[block]; }
  bool contains(LoopId loop, BlockId block) const;
  bool holds(LoopId loop, isa::Index at) const {
    return at < block_of_.size() && contains(loop, block_of_[at]);
  }
  BlockId block_of(isa::Index at) const { return block_of_[at]; }

  // Whether the loop is tested only at its top, so that its header runs once more than its body.
  bool tests_first(LoopId id) const;

  Ending ending(BlockId block) const { return endings_[block]; }

  // Where control goes within the routine: past a call, and nowhere from a return.
  std::span<const BlockId> successors(BlockId block) const;

  // Rises along every edge that does not close a loop.
  uint32_t rank(BlockId block) const { return ranks_[block]; }

 private:
  Ending find_ending(BlockId block) const;
  std::vector<BlockId> rank_blocks();
  void find_loops(const std::vector<BlockId>& by_rank);
  void number_loops();
  void find_exits(const std::vector<BlockId>& by_rank);

  const Program& program_;
  ControlFlow flow_;
  std::vector<BlockId> ids_;  // ids_[i] is i, for spans of one block.
  std::vector<BlockId> block_of_;
  std::vector<Ending> endings_;
  std::vector<uint32_t> ranks_;
  std::vector<LoopId> loop_of_;
  std::vector<Loop> loops_;
};

}  // namespace wavesim::sim::timing
