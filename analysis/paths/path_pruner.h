// Copies each block once for each set of facts that some path brings to it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <queue>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/paths/facts.h"
#include "program/control_flow.h"

namespace wavesim::analysis {

// A Domain has:
//
//   Fact           something known of one scalar register
//   kMaxCopies     of one block
//   Summary        what a block does to facts; live_before(Sgprs) says which registers matter at
//                  its start, given those that matter after it
//   summarize(const Block&)
//   follow(BlockId, const Summary&, Facts, go)    calls go(next, facts) for each possible way out
template <typename Domain>
class PathPruner {
 public:
  // `blocks` are in the graph's order, and have edges only to each other.
  PathPruner(const Program& program, const ControlFlow& flow, std::span<const BlockId> blocks)
      : flow_(flow), domain_(program, flow), budget_(kSpareInstructions + program.size()) {
    for (const BlockId block : blocks) {
      originals_.emplace(block, Original{domain_.summarize(flow.blocks()[block])});
    }
    compute_liveness({blocks.begin(), blocks.end()});

    const auto follow_from = [this](BlockId root) {
      for (copy_of(root, {}); !pending_.empty(); pending_.pop()) link(*pending_.front());
    };
    for (const BlockId block : blocks) {
      if (flow.blocks()[block].is_root) follow_from(block);
    }
    // Code that values rule out altogether is checked too.
    for (const BlockId block : blocks) {
      if (originals_.at(block).copies == 0) follow_from(block);
    }
  }

  bool dropped_an_edge() const { return dropped_an_edge_; }
  ControlFlow pruned() && { return {flow_, copied_, std::move(edges_)}; }

 private:
  static constexpr int64_t kSpareInstructions = 2'000'000;

  using Facts = std::vector<typename Domain::Fact>;
  using Copies = std::map<std::pair<BlockId, Facts>, BlockId>;

  struct Original {
    typename Domain::Summary summary;
    Sgprs live;  // At its start.
    int copies = 0;
  };

  // Paths that differ only in dead registers share their copies again.
  void compute_liveness(std::vector<BlockId> work) {
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      Original& original = originals_.at(block);
      Sgprs live;
      for (const BlockId next : flow_.successors(block)) live |= originals_.at(next).live;
      live = original.summary.live_before(live);
      // A routine starts with no facts, whoever calls it.
      if (live == original.live || flow_.blocks()[block].entry != nullptr) continue;
      original.live = live;
      work.insert(work.end(), flow_.predecessors(block).begin(), flow_.predecessors(block).end());
    }
  }

  BlockId copy_of(BlockId block, Facts facts) {
    Original& original = originals_.at(block);
    keep_only(original.live, facts);
    auto key = std::pair(block, std::move(facts));
    if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
    if (original.copies >= Domain::kMaxCopies || budget_ <= 0) key.second.clear();

    const auto [copy, is_new] = copies_.try_emplace(std::move(key), copied_.size());
    if (is_new) {
      copied_.push_back(block);
      pending_.emplace(copy);
      ++original.copies;
      budget_ -= flow_.blocks()[block].end - flow_.blocks()[block].first;
    }
    return copy->second;
  }

  void link(const typename Copies::value_type& copy) {
    const BlockId block = copy.first.first;
    const size_t known_edges = edges_.size();
    domain_.follow(block, originals_.at(block).summary, copy.first.second,
                   [&](BlockId next, Facts facts) {
                     edges_.emplace_back(copy.second, copy_of(next, std::move(facts)));
                   });
    dropped_an_edge_ |= edges_.size() - known_edges < flow_.successors(block).size();
  }

  const ControlFlow& flow_;
  Domain domain_;
  std::unordered_map<BlockId, Original> originals_;
  int64_t budget_;  // In instructions.
  bool dropped_an_edge_ = false;

  Copies copies_;
  std::queue<typename Copies::const_iterator> pending_;
  std::vector<BlockId> copied_;  // The original of each copy.
  std::vector<std::pair<BlockId, BlockId>> edges_;
};

// None if the domain rules out no path.
template <typename Domain>
std::optional<ControlFlow> prune(const Program& program, const ControlFlow& flow,
                                 std::span<const BlockId> blocks) {
  PathPruner<Domain> pruner(program, flow, blocks);
  if (!pruner.dropped_an_edge()) return std::nullopt;
  return std::move(pruner).pruned();
}

inline bool is_taken_branch(const ControlFlow& flow, BlockId from, BlockId to) {
  return flow.blocks()[to].first != flow.blocks()[from].end;
}

}  // namespace wavesim::analysis
