// The passes, one to a file in opt/passes. docs/opt.md lists their rewrites and preconditions.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavesim::opt {

class Region;

void remove_dead_code(Region& region);
void propagate_constants(Region& region);
void propagate_copies(Region& region);
void fold_modifiers(Region& region);
void fold_offsets(Region& region);
void form_three_operands(Region& region);
void contract_multiply_add(Region& region);
void merge_accesses(Region& region);
void shorten_encodings(Region& region);

inline constexpr std::string_view kMergePass = "merge";

struct Pass {
  std::string_view name;
  void (*run)(Region&);
};

// The passes with these names, in the order in which they run; with none, all. "peephole" stands
// for all but "merge". Throws InputError.
std::vector<Pass> select_passes(std::span<const std::string> names);

}  // namespace wavesim::opt
