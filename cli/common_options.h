// Options that several commands take, and what they mean.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "isa/finding.h"
#include "isa/target.h"

namespace wavesim::hazards {
struct Table;
}
namespace wavesim::sim {
struct Machine;
}

namespace wavesim::cli {

inline constexpr Option kRulesOption = {
    "rules", "TABLE",
    "The hazard table: default, llvm, aco, manual, or a file that `rules --format json` wrote"};
inline constexpr Option kOnlyOption = {
    "only", "spacing|counters",
    "Only waits on memory counters, or only all else (s_nop, v_nop, s_waitcnt_depctr)"};
inline constexpr Option kWerrorOption = {"werror", "", "Count warnings as errors"};
inline constexpr Option kMachineOption = {
    "machine", "FILE", "A machine description of your own, in place of the target's"};

// `choices` start with the default: "text|json".
constexpr Option format_option(std::string_view choices) {
  return {"format", choices, "The form of the report; the first is the default"};
}

// One list from several: all_of({input_options(), {kRulesOption, kOnlyOption}}).
std::vector<Option> all_of(std::initializer_list<std::vector<Option>> groups);

// These two throw InputError.
hazards::Table table_of(const Arguments& arguments);
sim::Machine machine_of(const Arguments& arguments, const isa::Target& target);

isa::Scope scope_of(const Arguments& arguments);

// Turns warnings into errors if --werror is given.
void apply_werror(const Arguments& arguments, std::span<isa::Finding> findings);

// An error outranks an incomplete result.
Status status_of(std::span<const isa::Finding> findings, bool complete);

}  // namespace wavesim::cli
