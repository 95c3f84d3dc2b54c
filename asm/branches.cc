#include "asm/branches.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace wavesim::assembly {
namespace {

using isa::Index;

int64_t distance_of(const isa::Instruction& branch) {
  return branch.size + (int64_t{4} * static_cast<int16_t>(branch.immediate));
}

// Numbers the runs of instructions whose addresses rise.
std::vector<uint32_t> addressed_runs(const Program& program) {
  std::vector<uint32_t> runs(program.size());
  for (Index at = 1; at < program.size(); ++at) {
    const uint64_t address = program.places[at].address;
    const bool goes_on = address != kNoAddress && address > program.places[at - 1].address;
    runs[at] = runs[at - 1] + (goes_on ? 0 : 1);
  }
  return runs;
}

// An address whose line has been deleted stands for the next one.
std::optional<Index> by_address(const Program& program, std::span<const uint32_t> runs,
                                Index branch) {
  const auto run = std::ranges::equal_range(runs, runs[branch]);
  const auto places = std::span(program.places).subspan(run.begin() - runs.begin(), run.size());
  const uint64_t address = program.places[branch].address + distance_of(program.code[branch]);
  const auto found = std::ranges::lower_bound(places, address, {}, &Place::address);
  if (found == places.end()) return std::nullopt;
  const Index at = &*found - program.places.data();
  if (found->address == address) return at;
  const bool is_in_hole =
      found != places.begin() && found[-1].address + program.code[at - 1].size <= address;
  return is_in_hole ? std::optional(at) : std::nullopt;
}

// Alignment is filled with s_nop, so a branch into it goes on to the next instruction.
std::optional<Index> by_size(const Program& program, const CodeLayout& layout,
                             std::span<const Filler> fillers, Index branch) {
  const int64_t offset = layout.offset_of(branch) + distance_of(program.code[branch]);
  const Index at = layout.first_from(offset);
  if (layout.offset_of(at) == offset) return at;
  const bool is_in_filler = layout.contains(offset) && at > 0 &&
                            layout.offset_of(at - 1) + program.code[at - 1].size <= offset;
  const bool is_nops = std::ranges::all_of(
      std::ranges::equal_range(fillers, at, {}, &Filler::before), &Filler::is_nops);
  return is_in_filler && is_nops ? std::optional(at) : std::nullopt;
}

}  // namespace

CodeLayout assembled_layout(const Program& program, std::span<const Filler> fillers) {
  std::vector<int64_t> offsets(program.size() + size_t{1});
  auto filler = fillers.begin();
  int64_t offset = 0;
  for (Index at = 0; at < program.size(); ++at) {
    for (; filler != fillers.end() && filler->before == at; ++filler) {
      offset = filler->end_from(offset);
    }
    offsets[at] = offset;
    offset += program.code[at].size;
  }
  offsets.back() = offset;
  return CodeLayout(std::move(offsets));
}

bool has_addresses(const Program& program) {
  return std::ranges::find(program.places, kNoAddress, &Place::address) == program.places.end();
}

CodeLayout traced_layout(const Input& input) {
  return has_addresses(input.program) ? CodeLayout(input.program)
                                      : assembled_layout(input.program, input.fillers);
}

void relax_branches(Program& program, std::span<const Index> numeric,
                    std::span<const Filler> fillers) {
  constexpr int kMaxRounds = 16;
  bool has_grown = program.target.family() == isa::Family::gfx10_1;
  for (int round = 0; std::exchange(has_grown, false) && round < kMaxRounds; ++round) {
    const CodeLayout layout = assembled_layout(program, fillers);
    for (Index at = 0; at < program.size(); ++at) {
      isa::Instruction& branch = program.code[at];
      if (!branch.is(isa::Class::branch) || branch.target == isa::kNoIndex || branch.size != 4 ||
          std::ranges::binary_search(numeric, at)) {
        continue;
      }
      const int64_t bytes = layout.offset_of(branch.target) - layout.offset_of(at) - branch.size;
      if (!is_bad_branch_offset(program.target, bytes / 4)) continue;
      branch.size += 4;
      has_grown = true;
    }
  }
}

void resolve_numeric_branches(Program& program, std::span<const NumericBranch> branches,
                              std::span<const Filler> fillers) {
  if (branches.empty()) return;
  const CodeLayout layout = assembled_layout(program, fillers);
  const std::vector<uint32_t> runs = addressed_runs(program);
  for (const NumericBranch& branch : branches) {
    std::optional<Index> target;
    if (branch.as_disassembled) target = by_address(program, runs, branch.at);
    if (!target) target = by_size(program, layout, fillers, branch.at);
    if (target) {
      program.code[branch.at].target = *target;
    } else {
      program.gaps.push_back({branch.at, "this branch lands on no instruction"});
    }
  }
}

void apply_branch_relocations(Program& program, std::span<const BranchRelocation> relocations,
                              std::span<const Index> section_starts) {
  const auto find = [&](BranchRelocation::Position position) {
    if (position.section >= section_starts.size()) return isa::kNoIndex;
    const bool is_last = position.section + 1 == section_starts.size();
    const auto first = program.places.begin() + section_starts[position.section];
    const auto end =
        program.places.begin() + (is_last ? program.size() : section_starts[position.section + 1]);
    const auto found = std::ranges::lower_bound(first, end, position.address, {}, &Place::address);
    return found != end && found->address == position.address
               ? static_cast<Index>(found - program.places.begin())
               : isa::kNoIndex;
  };
  for (const BranchRelocation& relocation : relocations) {
    const Index at = find(relocation.from);
    if (at == isa::kNoIndex) continue;
    program.code[at].target = find(relocation.to);
    if (program.code[at].target == isa::kNoIndex) {
      program.gaps.push_back({at, "this branch goes to code that is not in the file"});
    }
  }
}

}  // namespace wavesim::assembly
