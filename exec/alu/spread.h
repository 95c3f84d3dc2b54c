// Finds the bits of a result that can change when some bits of the sources do.
#pragma once

#include <array>
#include <cstdint>

#include "exec/alu/calculation.h"

namespace wavesim::exec {

using SourceBits = std::array<std::array<Lanes, 2>, kMaxSources>;

struct ResultBits {
  std::array<Lanes, 2> value;
  Lanes flag;
};

constexpr int dwords_of(Type type) { return type == Type::none ? 0 : width_of(type) == 64 ? 2 : 1; }

// `batch` has been run, with any bits in the places of those in `varying`. Both dwords of each
// source in `varying` are filled in.
void spread(const Calculation& calculation, uint32_t mode_register, const Batch& batch,
            const SourceBits& varying, ResultBits& changed);

}  // namespace wavesim::exec
