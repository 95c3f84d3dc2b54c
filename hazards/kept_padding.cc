#include "hazards/kept_padding.h"

#include <algorithm>

#include "isa/selector.h"

namespace wavesim::hazards {
namespace {

using isa::Block;
using isa::BlockId;
using isa::Class;
using isa::Counter;
using isa::Index;
using isa::Instruction;
using isa::Selector;

// A wait orders memory if it stands between an `earlier` operation on its counter and a `later`
// instruction. An empty `earlier` stands for anything, even nothing.
struct Ordering {
  Selector earlier;
  Selector later;
};

const std::vector<Ordering>& orderings() {
  static const std::vector<Ordering> all = {
      {Selector(),
       Selector("barrier | atomic !ds | cache_control | sendmsg | gds | leaves | rfe | setreg | "
                "op=s_memtime,s_memrealtime,s_sleep,s_trap,s_sethalt,s_wakeup")},
      {Selector("vmem | smem"), Selector("ds atomic")},
      {Selector("vmem store | smem store | atomic | to_lds | cache_control | sendmsg"),
       Selector("vmem | smem | ds")},
      {Selector("ds store"), Selector("vmem | smem")},
      {Selector("smem | ds"), Selector("vmem store | to_lds")},
  };
  return all;
}

// Whether the instruction may raise the counter, on any target.
bool may_raise(const Instruction& instruction, Counter counter) {
  if (counter == Counter::ds || counter == Counter::km) {
    return instruction.is_any({Class::ds, Class::smem, Class::sendmsg, Class::flat});
  }
  return counter != Counter::exp && instruction.is(Class::vmem);
}

// Follows one ordering on one counter, with a flag for each block.
class OrderingSearch {
 public:
  OrderingSearch(const isa::Program& program, const isa::ControlFlow& flow,
                 const Ordering& ordering, Counter counter)
      : program_(program), flow_(flow), ordering_(ordering), counter_(counter) {}

  void keep_waits(std::vector<bool>& kept) {
    find_exposed_waits();
    spread(&isa::ControlFlow::successors, [&](const Block& block, bool is_pending) {
      for (Index at = block.first; at < block.end; ++at) {
        const Instruction& instruction = program_.code[at];
        if (exposed_[at] && (is_pending || ordering_.earlier.empty())) kept[at] = true;
        if (kept[at] && instruction.waits[counter_] == 0) is_pending = false;
        is_pending |= may_raise(instruction, counter_) && ordering_.earlier.matches(instruction);
      }
      return is_pending;
    });
  }

 private:
  // A wait is exposed if a `later` instruction can follow it with no full wait in between.
  void find_exposed_waits() {
    exposed_.assign(program_.size(), false);
    spread(&isa::ControlFlow::predecessors, [&](const Block& block, bool is_ahead) {
      is_ahead |= block.exits && !ordering_.earlier.empty();
      for (Index at = block.end; at-- > block.first;) {
        const Instruction& instruction = program_.code[at];
        if (is_ahead && instruction.waits.has(counter_)) exposed_[at] = true;
        if (instruction.waits[counter_] == 0) is_ahead = false;
        is_ahead |= ordering_.later.matches(instruction);
      }
      return is_ahead;
    });
  }

  // Passes every block with its flag down, and again if a neighbour raises it.
  template <typename Pass>
  void spread(std::span<const BlockId> (isa::ControlFlow::*neighbours)(BlockId) const, Pass pass) {
    std::vector<bool> raised(flow_.blocks().size());
    std::vector<BlockId> work = flow_.order();
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      if (!pass(flow_.blocks()[block], raised[block])) continue;
      for (const BlockId next : (flow_.*neighbours)(block)) {
        if (!raised[next]) work.push_back(next);
        raised[next] = true;
      }
    }
  }

  const isa::Program& program_;
  const isa::ControlFlow& flow_;
  const Ordering& ordering_;
  Counter counter_;
  std::vector<bool> exposed_;
};

void keep_range(Index first, Index end, std::vector<bool>& kept) {
  std::fill(kept.begin() + first, kept.begin() + end, true);
}

// Padding from `first` on, up to the next instruction that does some work.
void keep_run(const isa::Program& program, Index first, std::vector<bool>& kept) {
  constexpr isa::Classes kPadding = {Class::nop, Class::v_nop, Class::wait, Class::depctr};
  for (Index at = first; at < program.size() && program.code[at].is_any(kPadding); ++at) {
    kept[at] = true;
  }
}

}  // namespace

std::vector<bool> find_kept_padding(const isa::Program& program, const isa::ControlFlow& flow) {
  std::vector<bool> kept(program.size());
  for (const isa::Gap& gap : program.gaps) {
    const isa::Routine& routine = program.routine_of(gap.at);
    if (!kept[routine.first] || !kept[routine.end - 1])
      keep_range(routine.first, routine.end, kept);
  }
  for (const isa::Routine& routine : program.routines) {
    if (!routine.selected) keep_range(routine.first, routine.end, kept);
    if (routine.entry == isa::Entry::function) keep_run(program, routine.first, kept);
  }
  for (const Block& block : flow.blocks()) {
    if (block.is_root && block.entry == nullptr) keep_range(block.first, block.end, kept);
  }
  for (Index at = 0; at < program.size(); ++at) {
    const Instruction& instruction = program.code[at];
    if (program.places[at].pinned) kept[at] = true;
    const bool follows_export = at > 0 && program.code[at - 1].is(Class::exp);
    if (instruction.is_any({Class::gws, Class::leaves}) ||
        (instruction.is(Class::setprio) && follows_export)) {
      keep_run(program, at + 1, kept);
    }
  }
  for (const Ordering& ordering : orderings()) {
    for (const Counter counter : isa::kMemoryCounters) {
      if (capacity_of(counter, program.target.family()) == 0) continue;
      OrderingSearch(program, flow, ordering, counter).keep_waits(kept);
    }
  }
  return kept;
}

}  // namespace wavesim::hazards
