#include "sim/launch/loop_nest.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wavesim::sim {

using isa::Class;
using isa::Index;

LoopNest::LoopNest(const Program& program, const Routine& routine)
    : first_(routine.first), nodes_(routine.end - routine.first) {
  link(program);
  // Outer loops come first, and inner ones overwrite their marks.
  const std::vector<uint32_t> postorder = order();
  std::for_each(postorder.rbegin(), postorder.rend(), [this](uint32_t node) { mark_loop(node); });
  constexpr int kLog2Trips = 3;
  for (const uint32_t number : postorder) {
    Node& node = nodes_[number];
    for (const uint32_t next : node.successors) {
      if (next != kNone && !is_back_edge(number, next))
        node.work = std::max(node.work, nodes_[next].work);
    }
    node.work += std::ldexp(1.0, kLog2Trips * std::min(node.depth, 8));
  }
}

void LoopNest::link(const Program& program) {
  const auto add = [&](uint32_t from, int slot, Index to) {
    if (to - first_ >= nodes_.size()) return;
    nodes_[from].successors[slot] = to - first_;
    nodes_[to - first_].predecessors.push_back(from);
  };
  for (uint32_t node = 0; node < nodes_.size(); ++node) {
    const Index at = first_ + node;
    const isa::Instruction& instruction = program.code[at];
    if (instruction.is_any({Class::call, Class::conditional}) ||
        !instruction.is_any({Class::branch, Class::jump, Class::end})) {
      add(node, 0, at + 1);
    }
    if (instruction.is(Class::call)) continue;
    if (instruction.is(Class::branch)) add(node, 1, instruction.target);
    if (!instruction.is(Class::jump)) continue;
    const auto jumps = std::ranges::equal_range(program.jumps, at, {}, &Jump::from);
    if (jumps.size() == 1) add(node, 1, jumps.front().to);
  }
}

std::vector<uint32_t> LoopNest::order() {
  std::vector<uint32_t> postorder;
  std::vector<bool> is_seen(nodes_.size());
  std::vector<std::pair<uint32_t, int>> path;
  const auto visit = [&](uint32_t node) {
    if (node == kNone || is_seen[node]) return;
    is_seen[node] = true;
    path.emplace_back(node, 0);
  };
  for (uint32_t root = 0; root < nodes_.size(); ++root) {
    for (visit(root); !path.empty();) {
      const auto [node, slot] = path.back();
      if (path.back().second++ < 2) {
        visit(nodes_[node].successors[slot]);
        continue;
      }
      nodes_[node].postorder = postorder.size();
      postorder.push_back(node);
      path.pop_back();
    }
  }
  return postorder;
}

void LoopNest::mark_loop(uint32_t header) {
  std::vector<uint32_t> pending = nodes_[header].predecessors;
  std::erase_if(pending, [&](uint32_t from) { return !is_back_edge(from, header); });
  if (pending.empty()) return;
  nodes_[header].parent = std::exchange(nodes_[header].header, header);
  ++nodes_[header].depth;
  while (!pending.empty()) {
    Node& node = nodes_[pending.back()];
    pending.pop_back();
    // What comes before the header is a second way into the loop.
    if (node.header == header || node.postorder > nodes_[header].postorder) continue;
    node.header = header;
    ++node.depth;
    pending.insert(pending.end(), node.predecessors.begin(), node.predecessors.end());
  }
}

bool LoopNest::stays_in_loop(Index from, Index to) const {
  const uint32_t header = nodes_[from - first_].header;
  uint32_t around = to - first_ < nodes_.size() ? nodes_[to - first_].header : kNone;
  while (around != header && around != kNone) around = nodes_[around].parent;
  return around == header;
}

double LoopNest::work_from(Index from, Index to) const {
  if (to - first_ >= nodes_.size() || is_back_edge(from - first_, to - first_)) return 0;
  return nodes_[to - first_].work;
}

}  // namespace wavesim::sim
