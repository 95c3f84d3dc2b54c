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

// A Subject has:
//
//   Fact           something known of one scalar register
//   kMaxCopies    of one block
//   Summary        what a block does to facts; asked_before(Sgprs) says which registers matter at
//                  its start, given those that matter after it
//   summarize(const Block&)
//   follow(BlockId, const Summary&, Facts, go)    calls go(next, facts) for each possible way out
template <typename Subject>
class Threader {
 public:
  // `blocks` are in the graph's order, and have edges only to each other.
  Threader(const Program& program, const ControlFlow& flow, std::span<const BlockId> blocks)
      : flow_(flow), subject_(program, flow), budget_(kSpareInstructions + program.size()) {
    for (const BlockId block : blocks) {
      originals_.emplace(block, Original{subject_.summarize(flow.blocks()[block])});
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
      if (originals_.at(block).copies == 0) follow_from(block);
    }
  }

  bool dropped_an_edge() const { return dropped_an_edge_; }
  ControlFlow threaded() && { return {flow_, copied_, std::move(edges_)}; }

 private:
  static constexpr int64_t kSpareInstructions = 2'000'000;

  using Facts = std::vector<typename Subject::Fact>;
  using Copies = std::map<std::pair<BlockId, Facts>, BlockId>;

  struct Original {
    typename Subject::Summary summary;
    Sgprs asked;  // Here or further on, with no write in between.
    int copies = 0;
  };

  // Liveness. Paths that differ only in what nothing will ask share their copies again.
  void spread_questions(std::vector<BlockId> work) {
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      Original& original = originals_.at(block);
      Sgprs asked;
      for (const BlockId next : flow_.successors(block)) asked |= originals_.at(next).asked;
      asked = original.summary.asked_before(asked);
      // A routine starts with no facts, whoever calls it.
      if (asked == original.asked || flow_.blocks()[block].entry != nullptr) continue;
      original.asked = asked;
      work.insert(work.end(), flow_.predecessors(block).begin(), flow_.predecessors(block).end());
    }
  }

  BlockId copy_of(BlockId block, Facts facts) {
    Original& original = originals_.at(block);
    keep_only(original.asked, facts);
    auto key = std::pair(block, std::move(facts));
    if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
    if (original.copies >= Subject::kMaxCopies || budget_ <= 0) key.second.clear();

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
    subject_.follow(block, originals_.at(block).summary, copy.first.second,
                    [&](BlockId next, Facts facts) {
                      edges_.emplace_back(copy.second, copy_of(next, std::move(facts)));
                    });
    dropped_an_edge_ |= edges_.size() - known_edges < flow_.successors(block).size();
  }

  const ControlFlow& flow_;
  Subject subject_;
  std::unordered_map<BlockId, Original> originals_;
  int64_t budget_;  // In instructions.
  bool dropped_an_edge_ = false;

  Copies copies_;
  std::queue<typename Copies::const_iterator> pending_;
  std::vector<BlockId> copied_;  // The original of each copy.
  std::vector<std::pair<BlockId, BlockId>> edges_;
};

// None if the subject rules out no path.
template <typename Subject>
std::optional<ControlFlow> without_ruled_out_paths(const Program& program, const ControlFlow& flow,
                                                   std::span<const BlockId> blocks) {
  Threader<Subject> threader(program, flow, blocks);
  if (!threader.dropped_an_edge()) return std::nullopt;
  return std::move(threader).threaded();
}

inline bool is_taken_branch(const ControlFlow& flow, BlockId from, BlockId to) {
  return flow.blocks()[to].first != flow.blocks()[from].end;
}

}  // namespace wavesim::analysis
