// Applies a calculation to values that may be partly unknown.
#pragma once

#include <array>

#include "exec/alu/calculation.h"
#include "exec/value.h"

namespace wavesim::exec {

using ScalarSources = std::array<Scalar, kMaxSources>;
using VectorSources = std::array<std::array<const Vector*, 2>, kMaxSources>;

struct ScalarResult {
  Scalar value;
  Scalar flag;
};

struct VectorResult {
  std::array<Vector, 2> dwords;
  Scalar flags;  // A lane mask.
};

// Each source has no bits beyond its type's width.
ScalarResult evaluate(const Calculation& calculation, const Scalar& mode,
                      const ScalarSources& sources);

// Only the `active` lanes of the result mean anything.
void evaluate(const Calculation& calculation, const Scalar& mode, const VectorSources& sources,
              int wave_size, LaneMask active, VectorResult& result);

}  // namespace wavesim::exec
