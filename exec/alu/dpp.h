// Reading a source from other lanes: DPP, DPP8 and the permlane instructions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "exec/value.h"
#include "isa/fields.h"

namespace wavesim::exec {

struct LanePermutation {
  std::array<uint8_t, kMaxLanes> from{};
  LaneMask has_source = kAllLanes;  // Not the lanes that a shift leaves empty.
  LaneMask enabled = kAllLanes;     // row_mask and bank_mask.
  bool fetches_inactive = false;    // fi
  bool reads_zero = false;  // bound_ctrl: without a source, a lane reads 0 and is not disabled.

  // None if the modifiers name no permutation.
  static std::optional<LanePermutation> of_dpp(const isa::Fields& fields);

  Vector apply(const Vector& source, const Scalar& exec) const;

  // The part of `exec` that gets a result.
  Scalar written(const Scalar& exec) const;

 private:
  LaneMask with_source_in(LaneMask lanes) const;
};

}  // namespace wavesim::exec
