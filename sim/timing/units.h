// The execution units of a compute unit, and when each is free.
#pragma once

#include <vector>

#include "sim/timing/memory.h"
#include "sim/timing/wave.h"

namespace wavesim::sim::timing {

class Units {
 public:
  // If `cached`, every vector memory access hits the second-level cache.
  Units(const Plan& plan, bool cached);

  // Holds the wave until the unit for its instruction may be free. Returns whether it had to.
  bool delay(Wave& wave, int simd);

  // Issues the wave's instruction, which nothing delays.
  const Issue& execute(Wave& wave, int simd);

 private:
  // When each part is free.
  struct Simd {
    Cycle main_alu = 0;
    Cycle second_alu = 0;
    Cycle matrix = 0;
    Cycle whole_valu = 0;
    Cycle scalar = 0;
    Cycle branch = 0;
    Cycle last_valu = -1;  // The time of its issue.
    Cycle next_pair = 0;
    Cycle ports = 0;  // Of the vector registers, for a memory instruction.
  };

  // What two SIMDs share.
  struct Pair {
    Cycle lds_bus = 0;
    Cycle vmem_bus = 0;
  };

  bool delay_valu(Wave& wave, const Simd& simd) const;
  void ramp_up(Cycle now);
  const Issue& execute_valu(Wave& wave, Simd& simd);
  const Issue& execute_matrix(Wave& wave, Simd& simd);
  const Issue& execute_lds(Wave& wave, Pair& pair);
  const Issue& execute_vmem(Wave& wave, Pair& pair);

  const Figures& figures_;
  std::vector<Simd> simds_;
  std::vector<Pair> pairs_;
  Cycle store_port_ = 0;
  Cycle valu_awake_until_ = -1;
  int ramp_left_ = 0;
  Cycle ramp_gate_ = 0;
  Lds lds_;
  VectorMemory vmem_;
  ScalarCache scalar_cache_;
};

}  // namespace wavesim::sim::timing
