#include "opt/liveness.h"

#include <ranges>

#include "opt/effects.h"

namespace wavesim::opt {
namespace {

struct Live {
  RegisterSet active;  // Scalar registers too.
  RegisterSet inactive;

  static Live everything() {
    const RegisterSet all = RegisterSet().set();
    return {all, all << isa::reg::kVgpr0};
  }
  Live& operator|=(const Live& other) {
    active |= other.active;
    inactive |= other.inactive;
    return *this;
  }
  bool operator==(const Live&) const = default;
};

void assign(RegisterSet& set, isa::RegisterRange range, bool value) {
  for (int number = range.first; number < range.end(); ++number) set[number] = value;
}

// Restates `live` in terms of the lanes that were active before `last`, which ends a stretch.
void cross_boundary(const isa::Instruction& last, Live& live) {
  if (reads_everything(last)) live = Live::everything();
  const ExecChange change = exec_change(last);
  if (change == ExecChange::none) return;
  live.active |= live.inactive;
  if (change == ExecChange::any) live.inactive = live.active & Live::everything().inactive;
}

void step_back(const Code& code, Index at, Live& live) {
  const isa::Instruction& instruction = code[at];
  for (const isa::Operand& operand : instruction.operands()) {
    if (operand.is_write()) {
      assign(live.active, overwritten_by(instruction, operand, code.text(at)), false);
    }
  }
  const bool crosses_lanes = reads_inactive_lanes(instruction);
  for (const isa::Operand& operand : instruction.operands()) {
    if (!operand.is_read()) continue;
    assign(live.active, operand.range(), true);
    if (crosses_lanes && operand.range().is_vector()) assign(live.inactive, operand.range(), true);
  }
}

Live live_after(const Code& code, BlockId id, const std::vector<Live>& live_in) {
  const Block& block = code.flow().blocks()[id];
  const std::span<const BlockId> successors = code.flow().successors(id);
  if (block.exits || (successors.empty() && !code[block.last()].is(isa::Class::end))) {
    return Live::everything();
  }
  Live live;
  for (const BlockId next : successors) live |= live_in[next];
  return live;
}

}  // namespace

std::vector<std::vector<RegisterSet>> live_out_of_stretches(const Code& code,
                                                            const Layout& layout) {
  const ControlFlow& flow = code.flow();
  std::vector<Live> live_in(flow.blocks().size());
  std::vector<std::vector<RegisterSet>> live_out(flow.blocks().size());
  std::vector<bool> stale(flow.blocks().size(), true);

  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId id : std::views::reverse(flow.order())) {
      if (!stale[id]) continue;
      stale[id] = false;
      const std::vector<Stretch>& stretches = layout.stretches[id];
      Live live = stretches.empty() ? Live::everything() : live_after(code, id, live_in);
      live_out[id].resize(stretches.size());
      for (size_t i = stretches.size(); i-- > 0;) {
        cross_boundary(code[stretches[i].end - 1], live);
        live_out[id][i] = live.active;
        for (Index at = stretches[i].end; at-- > stretches[i].first;) step_back(code, at, live);
      }
      if (live == live_in[id]) continue;
      live_in[id] = live;
      changed = true;
      for (const BlockId before : flow.predecessors(id)) stale[before] = true;
    }
  }
  return live_out;
}

}  // namespace wavesim::opt
