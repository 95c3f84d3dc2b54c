// Waits that may order memory for another wave, the host or a clock. No register shows that need,
// so no rule does.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "program/control_flow.h"
#include "program/program.h"
#include "support/enum_set.h"

namespace wavesim::hazards {

class Fences {
 public:
  // Both must outlive it.
  Fences(const Program& program, const ControlFlow& flow);

  // For each instruction, the part of its wait that may be a fence. `in_force` is what each
  // instruction is left to wait for: once one wait is loosened, a later one may take its job.
  std::vector<isa::Waits> find(std::span<const isa::Waits> in_force) const;

  // What an instruction leaves in flight.
  enum class Pending : uint8_t {
    load,        // With no cache bits, into registers.
    own_effect,  // A load to LDS or an invalidation: nothing sees it until the wave acts again.
    other,
  };

  // What can follow a wait.
  enum class Follower : uint8_t {
    // Until the next full wait on the counter:
    read,   // A load with no cache bits.
    write,  // Any other load or store.
    sync,   // An atomic, barrier, message, timer, or anything else that is not listed as harmless.
    // At any distance:
    access,  // Any of these three.
    // With only padding in between:
    store,
    end,
  };

 private:
  struct Effect {
    EnumSet<isa::Counter> raises;
    EnumSet<Pending> pending;
    EnumSet<Follower> follower;
    bool is_padding = false;
    bool stores_loaded_data = false;  // It copies the result of a vector load to LDS.
  };

  Effect effect_of(isa::Index at, const Block& block) const;
  std::vector<EnumSet<Follower>> find_followers(isa::Counter counter) const;
  void find_on(isa::Counter counter, std::span<const EnumSet<Follower>> followers,
               std::span<const isa::Waits> in_force, std::span<isa::Waits> fences) const;

  const Program& program_;
  const ControlFlow& flow_;
  std::vector<Effect> effects_;
  std::vector<std::pair<isa::Counter, std::vector<EnumSet<Follower>>>> followers_;
};

}  // namespace wavesim::hazards
