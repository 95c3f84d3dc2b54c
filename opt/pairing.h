// One access that does the work of two, wherever they stand.
#pragma once

#include <optional>
#include <string_view>

#include "opt/access.h"

namespace wavesim::opt {

// Whether they go through the same address registers and to places that one access could cover.
bool are_neighbours(const Access& first, const Access& second);

struct Pairing {
  std::optional<Access> merged;
  std::string_view fault;  // Why there is none.
};

// For neighbours, in program order. Offset ranges and alignment are left to the encoder.
Pairing pair(const Access& first, const Access& second, const AccessCatalog& catalog,
             const isa::Target& target);

}  // namespace wavesim::opt
