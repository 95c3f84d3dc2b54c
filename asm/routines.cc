#include "asm/routines.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "asm/text/lines.h"
#include "asm/text/listing_lines.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

using isa::Class;
using isa::Index;

constexpr uint64_t kKernelAlignment = 256;

bool follows_an_exit(const Program& program, Index at) {
  constexpr Index kLongestPadding = 1024;
  const Index earliest = at - std::min(at, kLongestPadding);
  while (at > earliest && program.code[at - 1].is(Class::nop)) --at;
  return at == 0 || !falls_through(program.code[at - 1]);
}

std::unordered_set<std::string_view> branch_operands(const Program& program) {
  std::unordered_set<std::string_view> operands;
  for (Index at = 0; at < program.size(); ++at) {
    if (program.code[at].is(Class::branch)) operands.insert(last_operand(program.places[at].text));
  }
  return operands;
}

// A label that only long branches and calls reach is told from a function by its name.
bool seems_local(const Program& program, const Label& label) {
  if (is_generated_label(label.name)) return true;
  return program.places[label.at].address % kKernelAlignment != 0 &&
         (label.name.starts_with("label") || label.name.starts_with('.'));
}

// Whether code with no kernel descriptor returns to a caller.
bool returns(std::span<const isa::Instruction> code, bool among_kernels) {
  constexpr uint16_t kReturnAddress = isa::reg::kSgpr0 + 30;
  bool jumps = false;
  bool ends = false;
  for (const isa::Instruction& instruction : code) {
    if (instruction.is(Class::jump)) {
      if (instruction.operand(isa::Role::src0).first == kReturnAddress) return true;
      jumps = true;
    }
    ends |= instruction.is(Class::end);
  }
  return jumps && (among_kernels || !ends);
}

}  // namespace

bool is_temporary(std::string_view label) {
  return label.starts_with(".L") || label.find_first_of("0123456789") == 0;
}

bool falls_through(const isa::Instruction& instruction) {
  if (instruction.is(Class::branch)) return instruction.is_any({Class::conditional, Class::call});
  return !instruction.is_any({Class::end, Class::jump, Class::rfe});
}

void Declarations::declare(std::string_view name, Declared declared, int wave_size) {
  Symbol& symbol = symbols_[std::string(unquoted(name))];
  symbol.declared = std::max(symbol.declared, declared);
  if (wave_size != 0) symbol.wave_size = wave_size;
  has_kernels_ |= declared == Declared::kernel;
}

void Declarations::declare_preload(std::string_view kernel) {
  symbols_[std::string(unquoted(kernel))].preloads_arguments = true;
}

Declarations::Symbol Declarations::find(std::string_view name) const {
  const auto found = symbols_.find(unquoted(name));
  return found == symbols_.end() ? Symbol() : found->second;
}

std::vector<Routine> Declarations::routines(const Program& program,
                                            const LoadOptions& options) const {
  const bool has_weak_signs = std::ranges::any_of(
      symbols_, [](const auto& symbol) { return symbol.second.declared < Declared::function; });
  std::unordered_set<std::string_view> branched_to;
  if (has_weak_signs) branched_to = branch_operands(program);
  const auto starts_routine = [&](const Label& label, Declared declared) {
    if (declared >= Declared::function) return true;
    if (is_temporary(label.name)) return false;
    if (label.at == 0) return !label.name.starts_with('.') && !is_generated_label(label.name);
    return declared != Declared::nothing && !branched_to.contains(label.name) &&
           follows_an_exit(program, label.at) && !seems_local(program, label);
  };

  std::vector<Routine> routines;
  for (const Label& label : program.labels) {
    const Symbol symbol = find(label.name);
    if (label.at == program.size() || !starts_routine(label, symbol.declared)) continue;
    if (!routines.empty() && routines.back().first == label.at) {
      if (symbol.declared <= find(routines.back().name).declared) continue;
      routines.pop_back();
    }
    routines.push_back({.name = std::string(unquoted(label.name)),
                        .first = label.at,
                        .wave_size = program.target.is_rdna() ? symbol.wave_size : 0});
  }

  Index end = program.size();
  for (auto routine = routines.rbegin(); routine != routines.rend(); end = routine++->first) {
    const Declared declared = find(routine->name).declared;
    if (declared == Declared::kernel) continue;
    const auto code = std::span(program.code).subspan(routine->first, end - routine->first);
    const bool is_function = declared != Declared::nothing && returns(code, has_kernels_);
    routine->entry = options.entry.value_or(is_function ? Entry::function : Entry::kernel);
    if (is_function && has_kernels_) routine->entry = Entry::function;
  }
  return routines;
}

}  // namespace wavesim::assembly
