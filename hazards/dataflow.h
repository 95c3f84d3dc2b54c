// Forward dataflow over all control-flow paths, to a fixed point.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <queue>
#include <set>
#include <utility>
#include <vector>

#include "hazards/analysis.h"

namespace wavesim::hazards {

// A state is a set of tokens, each true of at least one path. A Token has:
//
//   producer    the instruction that a violation would name
//   call        the call that it entered this subroutine by, so that it returns only there
//   key()       tokens with one key say the same thing, and only the nearest is kept
//   nearness()  lower is more dangerous; a total order among tokens with one key
//
// An Analysis has:
//
//   void enter(const Block&, std::vector<Token>&)    for a root: adds what holds at the start
//   void transfer(const Block&, std::vector<Token>&, std::vector<Violation>&)
template <typename Analysis>
class Dataflow {
 public:
  using Token = typename Analysis::Token;
  using State = std::vector<Token>;

  Dataflow(const Subject& subject, Analysis& analysis)
      : subject_(subject),
        flow_(subject.flow),
        analysis_(analysis),
        blocks_(flow_.blocks().size()) {
    solve();
  }

  std::vector<Violation>& violations_in(isa::BlockId block) { return blocks_[block].violations; }
  const State& state_after(isa::BlockId block) const { return blocks_[block].out; }

  std::vector<Violation> take_violations() {
    std::vector<Violation> all;
    for (isa::BlockId block = 0; block < blocks_.size(); ++block) {
      for (Violation& violation : blocks_[block].violations) {
        if (subject_.purpose != Purpose::repair) violation.path = path_to(block, violation);
        all.push_back(std::move(violation));
      }
    }
    return all;
  }

  // Adds to `state` what flows along one edge.
  void flow_along(isa::BlockId from, isa::BlockId to, State& state) const {
    const isa::Index last = flow_.blocks()[from].last();
    const isa::Index first = flow_.blocks()[to].first;
    const isa::Instruction& transfer = subject_.instruction(last);
    const bool calls = transfer.is(isa::Class::call) && first != last + 1;
    const bool returns = transfer.is(isa::Class::jump) && first > 0 &&
                         subject_.instruction(first - 1).is(isa::Class::call);
    for (Token token : blocks_[from].out) {
      if (returns && token.call != isa::kNoIndex && token.call != first - 1) continue;
      if (calls || returns) token.call = calls ? last : isa::kNoIndex;
      state.push_back(token);
    }
  }

  static void normalize(State& state) {
    const auto precedes = [](const Token& a, const Token& b) {
      const auto order = a.key() <=> b.key();
      return order != 0 ? order < 0 : a.nearness() < b.nearness();
    };
    const auto unsorted = std::is_sorted_until(state.begin(), state.end(), precedes);
    std::sort(unsorted, state.end(), precedes);
    std::inplace_merge(state.begin(), unsorted, state.end(), precedes);
    const auto repeats = std::ranges::unique(state, {}, &Token::key);
    state.erase(repeats.begin(), repeats.end());
  }

 private:
  // A remedy can shrink a state, so a block that keeps changing is made to keep all that it has
  // seen. States then only grow, and they are finite.
  static constexpr uint32_t kFreshVisits = 6;

  struct BlockFacts {
    State out;
    std::vector<Violation> violations;
    uint32_t rank = 0;
    uint32_t visits = 0;
    bool is_queued = true;
  };

  // Sweeps the changed blocks in order. What a back edge or a call changes waits for the next
  // sweep, so that a subroutine is passed once for all its callers.
  void solve() {
    const std::vector<isa::BlockId>& order = flow_.order();
    std::vector<uint32_t> next_sweep;
    for (uint32_t rank = 0; rank < order.size(); ++rank) {
      blocks_[order[rank]].rank = rank;
      next_sweep.push_back(rank);
    }
    while (!next_sweep.empty()) {
      std::priority_queue sweep(std::greater<>(), std::exchange(next_sweep, {}));
      while (!sweep.empty()) {
        const uint32_t rank = sweep.top();
        sweep.pop();
        if (!visit(order[rank])) continue;
        for (const isa::BlockId successor : flow_.successors(order[rank])) {
          BlockFacts& facts = blocks_[successor];
          if (std::exchange(facts.is_queued, true)) continue;
          facts.rank > rank ? sweep.push(facts.rank) : next_sweep.push_back(facts.rank);
        }
      }
    }
  }

  // Returns whether the state after the block changed.
  bool visit(isa::BlockId id) {
    const isa::Block& block = flow_.blocks()[id];
    BlockFacts& facts = blocks_[id];
    facts.is_queued = false;
    state_.clear();
    if (block.is_root) analysis_.enter(block, state_);
    for (const isa::BlockId from : flow_.predecessors(id)) flow_along(from, id, state_);
    if (flow_.predecessors(id).size() > 1) normalize(state_);

    facts.violations.clear();
    analysis_.transfer(block, state_, facts.violations);
    if (flow_.successors(id).empty()) state_.clear();
    if (++facts.visits > kFreshVisits)
      state_.insert(state_.end(), facts.out.begin(), facts.out.end());
    normalize(state_);
    if (state_ == facts.out) return false;
    facts.out = state_;
    return true;
  }

  // The predecessors through which the producer's token arrives, the nearest last.
  std::vector<isa::BlockId> carriers(isa::BlockId block, isa::Index producer) const {
    std::vector<std::pair<decltype(Token().nearness()), isa::BlockId>> found;
    for (const isa::BlockId from : flow_.predecessors(block)) {
      for (const Token& token : blocks_[from].out) {
        if (token.producer == producer) found.emplace_back(token.nearness(), from);
      }
    }
    std::sort(found.rbegin(), found.rend());
    std::vector<isa::BlockId> blocks;
    std::ranges::transform(found, std::back_inserter(blocks),
                           [](const auto& pair) { return pair.second; });
    return blocks;
  }

  // Searches backwards from the consumer, along the edges that carried the token.
  std::vector<isa::Index> path_to(isa::BlockId start, const Violation& violation) const {
    if (violation.producer == isa::kNoIndex) return {};
    const isa::BlockId goal = flow_.block_of(violation.producer);
    if (goal == start && violation.producer < violation.consumer) return {};
    std::vector<std::pair<isa::BlockId, std::vector<isa::BlockId>>> trail;
    std::set<isa::BlockId> seen;
    trail.emplace_back(start, carriers(start, violation.producer));
    while (!trail.empty() && (trail.size() == 1 || trail.back().first != goal)) {
      std::vector<isa::BlockId>& untried = trail.back().second;
      if (untried.empty()) {
        trail.pop_back();
        continue;
      }
      const isa::BlockId from = untried.back();
      untried.pop_back();
      if (seen.insert(from).second) trail.emplace_back(from, carriers(from, violation.producer));
    }
    std::vector<isa::Index> taken;
    for (size_t i = trail.size(); i > 1; --i) {
      const isa::Block& from = flow_.blocks()[trail[i - 1].first];
      if (from.end != flow_.blocks()[trail[i - 2].first].first) taken.push_back(from.last());
    }
    return taken;
  }

  const Subject& subject_;
  const isa::ControlFlow& flow_;
  Analysis& analysis_;
  std::vector<BlockFacts> blocks_;
  State state_;
};

}  // namespace wavesim::hazards
