// What atomics compute, in LDS and in memory alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wavesim::exec {

// Of the value in memory and the two operands. Results may have bits above the width.
using AtomicFunction = uint64_t (*)(uint64_t old, uint64_t data, uint64_t second);

struct AtomicOperation {
  AtomicFunction apply = nullptr;
  bool has_second = false;
  bool reads_old = true;
};

// `name` is as in "cmpswap" or "pk_add", and `type` as in "u32" or "bf16". For a compare-swap,
// `data` is the new value and `second` the one to compare with.
std::optional<AtomicOperation> find_atomic(std::string_view name, std::string_view type);

}  // namespace wavesim::exec
