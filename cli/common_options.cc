#include "cli/common_options.h"

#include <algorithm>

#include "hazards/table.h"
#include "isa/error.h"
#include "isa/read_file.h"
#include "sim/machine.h"

namespace wavesim::cli {

std::vector<Option> all_of(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> options;
  for (const std::vector<Option>& group : groups) {
    options.insert(options.end(), group.begin(), group.end());
  }
  return options;
}

hazards::Table table_of(const Arguments& arguments) {
  return hazards::load_table(arguments.text("rules", "default"));
}

sim::Machine machine_of(const Arguments& arguments, const isa::Target& target) {
  if (!arguments.has("machine")) return sim::built_in_machine(target);
  const std::string path = arguments.text("machine");
  const std::optional<std::string> text = isa::read_file(path);
  if (!text) throw isa::InputError(path, 0, "cannot read this machine description");
  return sim::read_machine(*text, path, target);
}

isa::Scope scope_of(const Arguments& arguments) {
  const std::string only = arguments.text("only");
  return {.spacing = only != "counters", .counters = only != "spacing"};
}

void apply_werror(const Arguments& arguments, std::span<isa::Finding> findings) {
  if (!arguments.has("werror")) return;
  for (isa::Finding& finding : findings) {
    if (finding.severity == isa::Severity::warning) finding.severity = isa::Severity::error;
  }
}

Status status_of(std::span<const isa::Finding> findings, bool complete) {
  if (std::ranges::count(findings, isa::Severity::error, &isa::Finding::severity) != 0) {
    return Status::hazard;
  }
  return complete ? Status::clean : Status::incomplete;
}

}  // namespace wavesim::cli
