#include "traces/branches.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "traces/lines.h"

namespace wavesim::traces {
namespace {

using isa::Index;

int64_t distance_of(const isa::Instruction& branch) {
  return branch.size + (int64_t{4} * static_cast<int16_t>(branch.immediate));
}

// Numbers the runs of instructions whose addresses rise.
std::vector<uint32_t> addressed_runs(const isa::Program& program) {
  std::vector<uint32_t> runs(program.size());
  for (Index at = 1; at < program.size(); ++at) {
    const uint64_t address = program.places[at].address;
    const bool goes_on = address != isa::kNoAddress && address > program.places[at - 1].address;
    runs[at] = runs[at - 1] + (goes_on ? 0 : 1);
  }
  return runs;
}

// An address whose line has been deleted stands for the next one.
std::optional<Index> by_address(const isa::Program& program, std::span<const uint32_t> runs,
                                Index branch) {
  const auto run = std::ranges::equal_range(runs, runs[branch]);
  const auto places = std::span(program.places).subspan(run.begin() - runs.begin(), run.size());
  const uint64_t address = program.places[branch].address + distance_of(program.code[branch]);
  const auto found = std::ranges::lower_bound(places, address, {}, &isa::Place::address);
  if (found == places.end()) return std::nullopt;
  const Index at = &*found - program.places.data();
  if (found->address == address) return at;
  const bool is_in_hole =
      found != places.begin() && found[-1].address + program.code[at - 1].size <= address;
  return is_in_hole ? std::optional(at) : std::nullopt;
}

// Alignment is filled with s_nop, so a branch into it goes on to the next instruction.
std::optional<Index> by_size(const isa::Program& program, const isa::CodeLayout& layout,
                             Index branch) {
  const int64_t offset = layout.offset_of(branch) + distance_of(program.code[branch]);
  const Index at = layout.first_from(offset);
  if (layout.offset_of(at) == offset) return at;
  const bool is_in_filler = layout.contains(offset) && at > 0 &&
                            layout.offset_of(at - 1) + program.code[at - 1].size <= offset;
  return is_in_filler ? std::optional(at) : std::nullopt;
}

}  // namespace

isa::CodeLayout assembled_layout(const isa::Program& program, std::span<const Filler> fillers) {
  std::vector<int64_t> offsets(program.size() + size_t{1});
  auto filler = fillers.begin();
  int64_t offset = 0;
  for (Index at = 0; at < program.size(); ++at) {
    for (; filler != fillers.end() && filler->before == at; ++filler) {
      const int64_t alignment = filler->alignment;
      offset = (offset + filler->bytes + alignment - 1) / alignment * alignment;
    }
    offsets[at] = offset;
    offset += program.code[at].size;
  }
  offsets.back() = offset;
  return isa::CodeLayout(std::move(offsets));
}

bool has_addresses(const isa::Program& program) {
  return std::ranges::find(program.places, isa::kNoAddress, &isa::Place::address) ==
         program.places.end();
}

isa::CodeLayout traced_layout(const Input& input) {
  return has_addresses(input.program) ? isa::CodeLayout(input.program)
                                      : assembled_layout(input.program, input.fillers);
}

bool has_numeric_target(const isa::Instruction& instruction, std::string_view text) {
  if (!instruction.is_any({isa::Class::branch, isa::Class::call})) return false;
  return last_operand(text).find_first_of("0123456789+-") == 0;
}

void resolve_numeric_branches(isa::Program& program, std::span<const NumericBranch> branches,
                              std::span<const Filler> fillers) {
  if (branches.empty()) return;
  const isa::CodeLayout layout = assembled_layout(program, fillers);
  const std::vector<uint32_t> runs = addressed_runs(program);
  for (const NumericBranch& branch : branches) {
    std::optional<Index> target;
    if (branch.as_disassembled) target = by_address(program, runs, branch.at);
    if (!target) target = by_size(program, layout, branch.at);
    if (target) program.code[branch.at].target = *target;
  }
}

}  // namespace wavesim::traces
