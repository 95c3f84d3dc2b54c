#include "isa/threading.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <queue>
#include <utility>
#include <vector>

#include "isa/comparison.h"
#include "isa/selector.h"

namespace wavesim::isa {
namespace {

// Of one block, for the sake of comparisons. Returns need a copy for each caller.
constexpr int kMostCopies = 32;
constexpr int64_t kSpareInstructions = 2'000'000;

using Sgprs = std::bitset<reg::kM0>;

// A register that holds the PC as some instruction read it, give or take a distance.
struct Pointer {
  uint16_t sgpr = 0;
  Index origin = kNoIndex;

  auto operator<=>(const Pointer&) const = default;
};

// What is known on all the paths that share one copy of a block. Both lists are sorted.
struct Facts {
  std::vector<Pointer> pointers;
  std::vector<Comparison> comparisons;

  auto operator<=>(const Facts&) const = default;
};

template <typename Fact>
void learn(const Fact& fact, std::vector<Fact>& facts) {
  const auto place = std::ranges::lower_bound(facts, fact);
  if (place == facts.end() || *place != fact) facts.insert(place, fact);
}

template <typename Fact>
std::span<const Fact> facts_about(uint16_t sgpr, const std::vector<Fact>& facts) {
  return std::ranges::equal_range(facts, sgpr, {}, &Fact::sgpr);
}

template <typename Fact>
void keep_only(const Sgprs& sgprs, std::vector<Fact>& facts) {
  std::erase_if(facts, [&](const Fact& fact) { return !sgprs[fact.sgpr]; });
}

bool has_origin(const Jump& jump) { return jump.origin != kNoIndex; }

// A register whose value at a block's end is computed from another's at its start.
struct Carry {
  uint16_t sgpr = 0;
  uint16_t source = 0;

  auto operator<=>(const Carry&) const = default;
};

// What one block does to facts, and what it asks of them.
struct Summary {
  Sgprs written;
  std::vector<Carry> carried;  // By moves, and by adding a distance.
  std::vector<Pointer> taken;  // What it leaves the PC in.
  std::optional<Comparison> condition;
  std::optional<uint16_t> jump_pointer;
  Sgprs asked;  // Here or further on, with no write in between.
  int copies = 0;
};

class Threader {
 public:
  enum class Subject : uint8_t { returns, comparisons };

  // `blocks` are in the graph's order, and have edges only to each other.
  Threader(const Program& program, const ControlFlow& flow, std::span<const BlockId> blocks,
           Subject subject)
      : program_(program),
        flow_(flow),
        summaries_(flow.blocks().size()),
        subject_(subject),
        budget_(kSpareInstructions + program.size()) {
    for (const BlockId block : blocks) {
      find_question(block);
      const Block& code = flow.blocks()[block];
      for (Index at = code.first; at < code.end; ++at) note_writes(at, summaries_[block]);
    }
    spread_questions({blocks.begin(), blocks.end()});

    const auto follow_from = [this](BlockId root) {
      for (copy_of(root, {}); !pending_.empty(); pending_.pop()) link(*pending_.front());
    };
    for (const BlockId block : blocks) {
      if (flow.blocks()[block].is_root) follow_from(block);
    }
    // Code that values rule out altogether is checked too.
    for (const BlockId block : blocks) {
      if (summaries_[block].copies == 0) follow_from(block);
    }
  }

  bool found_contradiction() const { return found_contradiction_; }
  ControlFlow threaded() && { return {flow_, originals_, std::move(edges_)}; }

 private:
  using Copies = std::map<std::pair<BlockId, Facts>, BlockId>;

  std::span<const Jump> jumps_from(Index at) const {
    return std::ranges::equal_range(program_.jumps, at, {}, &Jump::from);
  }

  void find_question(BlockId id) {
    const Block& block = flow_.blocks()[id];
    const auto code = std::span(program_.code).subspan(block.first, block.end - block.first);
    if (subject_ == Subject::comparisons) {
      if (code.back().target != block.end) summaries_[id].condition = condition_of(code);
    } else if (code.back().is(Class::jump) &&
               std::ranges::any_of(jumps_from(block.last()), has_origin)) {
      summaries_[id].jump_pointer = code.back().operand(Role::src0).first;
    }
  }

  void note_writes(Index at, Summary& summary) const {
    const Instruction& instruction = program_.code[at];
    if (instruction.is_any({Class::unknown, Class::relative, Class::leaves})) {
      summary.written.set();
      summary.carried.clear();
      summary.taken.clear();
      return;
    }
    for (const Operand& operand : instruction.operands()) {
      if (!operand.is_write() || operand.first >= reg::kM0) continue;
      const Summary result =
          subject_ == Subject::returns ? result_of(at, operand.first, summary) : Summary();
      const Sgprs sgprs = Sgprs((uint64_t{1} << operand.count) - 1) << operand.first;
      summary.written |= sgprs;
      keep_only(~sgprs, summary.carried);
      keep_only(~sgprs, summary.taken);
      for (const Carry& carry : result.carried) learn(carry, summary.carried);
      for (const Pointer& pointer : result.taken) learn(pointer, summary.taken);
    }
  }

  // Where the value that instruction `at` puts in `sgpr` comes from.
  Summary result_of(Index at, uint16_t sgpr, const Summary& before) const {
    static const Selector carries("salu op=s_mov_b32,s_mov_b64,s_add_*,s_sub_*");
    const Instruction& instruction = program_.code[at];
    Summary result;
    if (instruction.is_any({Class::getpc, Class::call})) result.taken.push_back({sgpr, at});
    if (!carries.matches(instruction)) return result;
    for (const Operand& source : instruction.operands()) {
      if (source.is_write() || source.first >= reg::kM0) continue;
      if (!before.written[source.first]) result.carried.push_back({sgpr, source.first});
      for (const Carry& carry : facts_about(source.first, before.carried))
        result.carried.push_back({sgpr, carry.source});
      for (const Pointer& pointer : facts_about(source.first, before.taken))
        result.taken.push_back({sgpr, pointer.origin});
    }
    return result;
  }

  // Liveness. Paths that differ only in what nothing will ask share their copies again.
  void spread_questions(std::vector<BlockId> work) {
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      Summary& summary = summaries_[block];
      Sgprs asked;
      for (const BlockId next : flow_.successors(block)) asked |= summaries_[next].asked;
      if (summary.condition) asked.set(summary.condition->sgpr);
      if (summary.jump_pointer) asked.set(*summary.jump_pointer);
      const Sgprs asked_at_end = std::exchange(asked, asked & ~summary.written);
      for (const Carry& carry : summary.carried) {
        if (asked_at_end[carry.sgpr]) asked.set(carry.source);
      }
      // A routine starts with no facts, whoever calls it.
      if (asked == summary.asked || flow_.blocks()[block].entry != nullptr) continue;
      summary.asked = asked;
      work.insert(work.end(), flow_.predecessors(block).begin(), flow_.predecessors(block).end());
    }
  }

  BlockId copy_of(BlockId block, Facts facts) {
    Summary& summary = summaries_[block];
    keep_only(summary.asked, facts.pointers);
    keep_only(summary.asked, facts.comparisons);
    auto key = std::pair(block, std::move(facts));
    if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
    if (summary.copies >= kMostCopies) key.second.comparisons.clear();
    if (budget_ <= 0) key.second = {};

    const auto [copy, is_new] = copies_.try_emplace(std::move(key), originals_.size());
    if (is_new) {
      originals_.push_back(block);
      pending_.emplace(copy);
      ++summary.copies;
      budget_ -= flow_.blocks()[block].end - flow_.blocks()[block].first;
    }
    return copy->second;
  }

  void link(const Copies::value_type& copy) {
    const BlockId block = copy.first.first;
    const Summary& summary = summaries_[block];
    Facts facts = copy.first.second;
    keep_only(~summary.written, facts.comparisons);
    keep_only(~summary.written, facts.pointers);
    for (const Carry& carry : summary.carried) {
      for (const Pointer& pointer : facts_about(carry.source, copy.first.second.pointers))
        learn({carry.sgpr, pointer.origin}, facts.pointers);
    }
    for (const Pointer& pointer : summary.taken) learn(pointer, facts.pointers);

    for (const BlockId next : successors_given(facts, block)) {
      Facts there = facts;
      if (summary.condition) {
        const bool is_taken = flow_.blocks()[next].first != flow_.blocks()[block].end;
        const Comparison outcome = is_taken ? *summary.condition : summary.condition->negated();
        if (!can_hold(outcome, facts.comparisons)) {
          found_contradiction_ = true;
          continue;
        }
        if (can_hold(outcome.negated(), facts.comparisons)) learn(outcome, there.comparisons);
      }
      edges_.emplace_back(copy.second, copy_of(next, std::move(there)));
    }
  }

  std::vector<BlockId> successors_given(const Facts& facts, BlockId block) const {
    std::vector<BlockId> successors;
    const std::span<const Pointer> pointers =
        facts_about(summaries_[block].jump_pointer.value_or(reg::kCount), facts.pointers);
    if (pointers.size() == 1) {
      for (const Jump& jump : jumps_from(flow_.blocks()[block].last())) {
        if (has_origin(jump) && jump.origin != pointers[0].origin) continue;
        if (jump.to < program_.size()) successors.push_back(flow_.block_of(jump.to));
      }
    }
    const std::span<const BlockId> all = flow_.successors(block);
    if (successors.empty()) successors.assign(all.begin(), all.end());
    return successors;
  }

  const Program& program_;
  const ControlFlow& flow_;
  std::vector<Summary> summaries_;
  Subject subject_;
  int64_t budget_;  // In instructions.
  bool found_contradiction_ = false;

  Copies copies_;
  std::queue<Copies::const_iterator> pending_;
  std::vector<BlockId> originals_;
  std::vector<std::pair<BlockId, BlockId>> edges_;
};

// The blocks that edges in either direction connect with `places`, in the graph's order.
std::vector<BlockId> blocks_around(std::span<const Index> places, const ControlFlow& flow) {
  std::vector<bool> is_found(flow.blocks().size());
  std::vector<BlockId> found;
  const auto add = [&](BlockId block) {
    if (!is_found[block]) found.push_back(block);
    is_found[block] = true;
  };
  for (const Index at : places) {
    for (BlockId copy = flow.block_of(at) + 1; copy > 0 && flow.blocks()[copy - 1].end > at;) {
      add(--copy);
    }
  }
  for (size_t next = 0; next != found.size();) {
    const BlockId block = found[next++];
    std::ranges::for_each(flow.successors(block), add);
    std::ranges::for_each(flow.predecessors(block), add);
  }
  std::ranges::sort(found, {}, [&](BlockId block) { return flow.rank_of(block); });
  return found;
}

}  // namespace

ControlFlow thread_returns(const Program& program) {
  ControlFlow flow(program);
  const auto has_two_callers = [&](const Jump& jump, const Jump& next) {
    return jump.from == next.from && program.code[jump.from].is(Class::jump) &&
           jump.origin != next.origin;
  };
  if (std::ranges::adjacent_find(program.jumps, has_two_callers) == program.jumps.end()) {
    return flow;
  }
  return Threader(program, flow, flow.order(), Threader::Subject::returns).threaded();
}

std::optional<ControlFlow> thread_comparisons(const Program& program, const ControlFlow& flow,
                                              std::span<const Index> places) {
  if (places.empty()) return std::nullopt;
  Threader threader(program, flow, blocks_around(places, flow), Threader::Subject::comparisons);
  if (!threader.found_contradiction()) return std::nullopt;
  return std::move(threader).threaded();
}

}  // namespace wavesim::isa
