#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hazards/needless.h"

namespace wavesim::api {

// For each piece of needless padding, the cycles that its edits alone save one wave in one pass.
// Only the straight-line code near it is simulated, so the time taken is linear.
std::vector<std::optional<int64_t>> cycles_saved(const wavesim::Program& program,
                                                 std::span<const hazards::Needless> needless);

}  // namespace wavesim::api
