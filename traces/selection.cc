#include "traces/selection.h"

#include <algorithm>
#include <vector>

#include "isa/text.h"

namespace wavesim::traces {

bool is_selected(std::string_view name, const LoadOptions& options) {
  const auto matches = [name](const std::string& glob) { return isa::glob_matches(glob, name); };
  const auto is_part = [name](const std::string& part) { return name.find(part) != name.npos; };
  // A C++ name is mangled, so that what the user knows is only a part of it.
  return options.kernels.empty() || std::ranges::any_of(options.kernels, matches) ||
         (name.starts_with("_Z") && std::ranges::any_of(options.kernels, is_part));
}

NothingSelected no_kernel_matches(const std::string& file, const LoadOptions& options) {
  return {file, 0, isa::cat("no kernel matches '", isa::join(options.kernels, "' or '"), '\'')};
}

void select_routines(isa::Program& program, const LoadOptions& options) {
  if (options.kernels.empty()) return;
  std::vector<const isa::Routine*> pending;
  for (isa::Routine& routine : program.routines) {
    routine.selected = is_selected(routine.name, options);
    if (routine.selected) pending.push_back(&routine);
  }
  if (pending.empty()) throw no_kernel_matches(program.files.front(), options);
  while (!pending.empty()) {
    const isa::Routine& caller = *pending.back();
    pending.pop_back();
    auto jump = std::ranges::lower_bound(program.jumps, caller.first, {}, &isa::Jump::from);
    for (; jump != program.jumps.end() && jump->from < caller.end; ++jump) {
      isa::Routine& callee =
          program.routines[&program.routine_of(jump->to) - program.routines.data()];
      if (callee.selected || callee.first != jump->to) continue;
      callee.selected = true;
      pending.push_back(&callee);
    }
  }
}

}  // namespace wavesim::traces
