// The rules that are checked by executing a kernel, and so have no row in a hazard table.
#pragma once

#include <array>
#include <string_view>

namespace wavesim::races {

inline constexpr std::string_view kLdsRace = "lds-race";
inline constexpr std::string_view kLdsDma = "lds-dma";
inline constexpr std::string_view kRegisterBounds = "register-bounds";
inline constexpr std::string_view kLdsBounds = "lds-bounds";
inline constexpr std::string_view kKernargBounds = "kernarg-bounds";
inline constexpr std::string_view kUnsetRegister = "unset-register";
inline constexpr std::string_view kM0AfterCall = "m0-after-call";
inline constexpr std::string_view kUnsetLds = "unset-lds";
inline constexpr std::string_view kDivergentBarrier = "divergent-barrier";

struct Rule {
  std::string_view id;
  bool is_race;  // Else it is a resource fault.
  std::string_view summary;
  std::string_view explanation;
};

inline constexpr std::array<Rule, 9> kRules = {{
    {kLdsRace, true, "two LDS accesses touch one byte, one of them writes, and nothing orders them",
     "An access comes before one of another wave if a wait proves it complete and both waves then\n"
     "pass a barrier, or if the other wave has spun on a flag that was set afterwards. A load to\n"
     "LDS writes at any time until its wave waits for it, so it can race with that wave too.\n"
     "Two atomics do not race, nor do two writes of one value."},
    {kLdsDma, true, "LDS is accessed while a load into it may still be in flight",
     "One of the two addresses is unknown, so the accesses may or may not overlap. Where both are\n"
     "known, an overlap is an lds-race. --arg makes addresses known that come from arguments."},
    {kRegisterBounds, false, "a register lies beyond those that the kernel descriptor allocates",
     "Hardware allocates registers in blocks. A register in the unused rest of the last block\n"
     "gives a warning, and one past it gives an error."},
    {kLdsBounds, false, "an access lies beyond the workgroup's LDS",
     "Such a write is dropped and such a read gives zero. Dynamic LDS has no bound unless --lds\n"
     "gives one."},
    {kKernargBounds, false, "a scalar load starts beyond the kernel's arguments",
     "The size is the larger of those in the kernel descriptor and in the metadata."},
    {kUnsetRegister, false, "a register is used before anything has set it",
     "It is reported only in a kernel with a descriptor, and only where the value reaches a "
     "store,\n"
     "an address or a branch."},
    {kM0AfterCall, false, "M0 is used after a call that may have changed it",
     "The calling convention does not preserve M0. It holds the address of a load to LDS and,\n"
     "before gfx9, the limit of all LDS accesses."},
    {kUnsetLds, false, "LDS is read that no wave ever writes",
     "LDS starts with whatever an earlier workgroup left. The read is reported only where the\n"
     "value reaches a store, an address or a branch."},
    {kDivergentBarrier, false, "some waves wait at a barrier that others skip",
     "The other waves go on with the code after it, so the barrier orders nothing and ends only\n"
     "when they do. Waves that leave early, or that an extra barrier staggers, are not reported."},
}};

// Null if the id names none of them.
constexpr const Rule* find_rule(std::string_view id) {
  for (const Rule& rule : kRules) {
    if (rule.id == id) return &rule;
  }
  return nullptr;
}

}  // namespace wavesim::races
