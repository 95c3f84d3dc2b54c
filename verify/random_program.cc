#include "verify/random_program.h"

#include <algorithm>
#include <array>
#include <random>

#include "isa/selector.h"
#include "isa/text.h"
#include "isa/waits.h"

namespace wavesim::verify {
namespace {

using isa::cat;

constexpr int kKindsPerProgram = 9;
constexpr int kRegisterPool = 6;
constexpr int kInstructionsPerLabel = 8;

// The standard's distributions differ between libraries; its engines do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int below(size_t limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(int count) { return below(count) == 0; }
  const auto& pick(const auto& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937_64 engine_;
};

bool fits_in_a_kernel(const Specimen& specimen) {
  static const isa::Selector uncurable(
      "packed_cross | mad64 overlaps_source | shift64 has=src0 | flat has_offset | "
      "clause | op=s_inst_prefetch");
  static const isa::Selector control("branch | jump | call | end | rfe | getpc | relative");
  return !uncurable.matches(specimen.decoded) && !control.matches(specimen.decoded) &&
         specimen.for_llvm.empty();
}

std::string random_instruction(const Specimen& specimen, Dice& dice) {
  Binding binding;
  for (const Blank& blank : specimen.blanks) {
    // The assembler refuses a wide MFMA whose own C and D overlap in part.
    const int step = blank.width > 4 ? (blank.width + 3) / 4 * 4 : blank.alignment();
    binding.push_back(step * dice.below(std::max(2, kRegisterPool / step)));
  }
  return specimen.text(binding);
}

std::string random_padding(const isa::Target& target, Dice& dice) {
  const isa::Counter counter = target.is_rdna() && dice.one_in(3)
                                   ? dice.pick(isa::kDependencyCounters)
                                   : dice.pick(isa::kMemoryCounters);
  const int capacity = isa::capacity_of(counter, target.family());
  if (capacity == 0 || dice.one_in(4)) return cat("s_nop ", dice.below(6));
  isa::Waits waits;
  waits.set(counter, dice.below(std::min(capacity, 3)));
  return isa::spell_waits(waits, target.family()).front();
}

}  // namespace

ProgramGenerator::ProgramGenerator(const isa::Target& target)
    : target_(target), specimens_(specimens_of(target)) {
  std::erase_if(specimens_, [](const Specimen& specimen) { return !fits_in_a_kernel(specimen); });
}

std::string ProgramGenerator::generate(uint64_t seed, int length) const {
  static constexpr std::array kBranches = {"s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_vccnz",
                                           "s_cbranch_execz", "s_branch"};
  Dice dice(seed);

  // With few kinds in a program, the same ones meet often enough to form long patterns.
  std::vector<const Specimen*> kinds;
  while (kinds.size() < kKindsPerProgram) {
    const Specimen& specimen = dice.pick(specimens_);
    if (specimen.is_basic() || kinds.size() % 3 != 0) kinds.push_back(&specimen);
  }

  std::vector<std::string> lines;
  if (target_.family() == isa::Family::gfx12 && dice.one_in(3)) lines.emplace_back(kExpertModeOn);
  const int labels = 1 + length / kInstructionsPerLabel;
  for (int i = 0; i < length; ++i) {
    if (dice.one_in(kInstructionsPerLabel)) {
      const char* branch = dice.pick(kBranches);
      lines.push_back(cat(branch, " L", dice.below(labels)));
    } else if (dice.one_in(6)) {
      lines.push_back(random_padding(target_, dice));
    } else {
      lines.push_back(random_instruction(*dice.pick(kinds), dice));
    }
  }
  for (int label = 0; label < labels; ++label) {
    lines.insert(lines.begin() + dice.below(lines.size() + 1), cat('L', label, ':'));
  }
  lines.emplace_back("s_endpgm");
  return isa::join(lines, "\n") + '\n';
}

}  // namespace wavesim::verify
