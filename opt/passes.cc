#include "opt/passes.h"

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace wavesim::opt {
namespace {

constexpr std::string_view kPeephole = "peephole";

// An add folds into an offset before it can be hidden in a three-operand form.
constexpr auto kPasses = std::to_array<Pass>({
    {"dead-code", remove_dead_code},
    {"constants", propagate_constants},
    {"copies", propagate_copies},
    {"modifiers", fold_modifiers},
    {"offsets", fold_offsets},
    {"three-operand", form_three_operands},
    {"contract", contract_multiply_add},
    {kMergePass, merge_accesses},
    {"encodings", shorten_encodings},
});

bool is_named(const Pass& pass, std::string_view name) {
  return name == pass.name || (name == kPeephole && pass.run != merge_accesses);
}

}  // namespace

std::vector<Pass> select_passes(std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (std::ranges::any_of(kPasses, [&](const Pass& pass) { return is_named(pass, name); }))
      continue;
    std::string known;
    for (const Pass& pass : kPasses) known += cat(pass.name, ", ");
    throw InputError(cat("unknown pass '", name, "'; choose from ", known, kPeephole));
  }
  std::vector<Pass> passes;
  for (const Pass& pass : kPasses) {
    const auto names_it = [&](const std::string& name) { return is_named(pass, name); };
    if (names.empty() || std::ranges::any_of(names, names_it)) passes.push_back(pass);
  }
  return passes;
}

}  // namespace wavesim::opt
