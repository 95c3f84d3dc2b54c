// The machine that is simulated.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "api/options.h"

namespace wavesim::sim {
struct Machine;
}

namespace wavesim::api {

inline constexpr int64_t kMaxLatency = 1'000'000;

struct MachineOptions {
  std::optional<std::string> file;  // A description of one's own, in place of the target's.
  std::optional<int64_t> vmem_latency;
  std::optional<int64_t> smem_latency;
  std::optional<int64_t> lds_latency;
};

// The description of `input.target`, in the form that MachineOptions::file has.
std::string dump_machine(const InputOptions& input, const MachineOptions& options = {});

// The rule id of the findings that a row of a built-in machine gives, such as `vmem-load`, or a
// pair of its ports, such as `valu-result/dpp-source`.
std::optional<std::string> rule_of_machine_row(const std::string& row);

sim::Machine load_machine(const MachineOptions& options, const isa::Target& target);

}  // namespace wavesim::api
