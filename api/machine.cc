#include "api/machine.h"

#include "sim/machines/machine.h"
#include "support/read_file.h"

namespace wavesim::api {
namespace {

sim::Machine read_machine(const std::string& path, const isa::Target& target) {
  const std::optional<std::string> text = read_file(path);
  if (!text) throw InputError(path, 0, "cannot read this machine description");
  return sim::read_machine(*text, path, target);
}

}  // namespace

sim::Machine load_machine(const MachineOptions& options, const isa::Target& target) {
  using sim::Parameter;
  sim::Machine machine =
      options.file ? read_machine(*options.file, target) : sim::built_in_machine(target);
  const auto set = [&](Parameter parameter, std::string_view option,
                       std::optional<int64_t> cycles) {
    if (!cycles) return;
    machine.parameters.set(parameter, static_cast<int>(in_range(option, *cycles, 0, kMaxLatency)),
                           cat("--", option));
  };
  set(Parameter::vmem_latency, "vmem-latency", options.vmem_latency);
  set(Parameter::l2_latency, "vmem-latency", options.vmem_latency);
  if (options.vmem_latency) set(Parameter::vmem_first_access, "vmem-latency", 0);
  set(Parameter::smem_latency, "smem-latency", options.smem_latency);
  set(Parameter::lds_latency, "lds-latency", options.lds_latency);
  return machine;
}

std::optional<std::string> rule_of_machine_row(const std::string& row) {
  return sim::id_of_row(row);
}

std::string dump_machine(const InputOptions& input, const MachineOptions& options) {
  return sim::write_machine(load_machine(options, target_of(input)));
}

}  // namespace wavesim::api
