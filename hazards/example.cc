#include "hazards/example.h"

#include <algorithm>

#include "asm/program_builder.h"
#include "support/text.h"

namespace wavesim::hazards {

Example example_of(const Hazard& hazard) {
  const std::vector<std::string_view> words = split(hazard.example_target, ' ');
  const auto says = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  isa::Target target = isa::parse_target(words[0]);
  if (says("wave64")) target.wave_size = 64;

  std::string text(hazard.example_lines);
  std::ranges::replace(text, ';', '\n');
  const Entry entry = says("function") ? Entry::function : Entry::kernel;

  const auto is_in_default = [](const Claim& claim) { return claim.stance != Stance::omit; };
  return {assembly::assemble(text, target, entry), std::ranges::any_of(hazard.claims, is_in_default)
                                                       ? "default"
                                                       : tables_with(hazard.claims[0])[0]};
}

}  // namespace wavesim::hazards
