#include "asm/selection.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace wavesim::assembly {
namespace {

// A C++ name is mangled, so that what the user knows is only a part of it.
bool matches(std::string_view pattern, std::string_view name) {
  return glob_matches(pattern, name) ||
         (name.starts_with("_Z") && name.find(pattern) != std::string_view::npos);
}

}  // namespace

bool is_selected(std::string_view name, const LoadOptions& options) {
  const auto selects = [name](const std::string& pattern) { return matches(pattern, name); };
  return options.kernels.empty() || std::ranges::any_of(options.kernels, selects);
}

void strike_matches(std::vector<std::string>& patterns, std::string_view name) {
  std::erase_if(patterns, [name](const std::string& pattern) { return matches(pattern, name); });
}

NoKernelSelected no_kernel_matches(const std::string& file,
                                   const std::vector<std::string>& patterns) {
  return {file, 0, cat("no kernel matches '", join(patterns, "' or '"), '\'')};
}

void select_routines(Program& program, const LoadOptions& options) {
  if (options.kernels.empty()) return;
  std::vector<const Routine*> pending;
  for (Routine& routine : program.routines) {
    routine.selected = is_selected(routine.name, options);
    if (routine.selected) pending.push_back(&routine);
  }
  if (pending.empty()) throw no_kernel_matches(program.files.front(), options.kernels);
  while (!pending.empty()) {
    const Routine& caller = *pending.back();
    pending.pop_back();
    auto jump = std::ranges::lower_bound(program.jumps, caller.first, {}, &Jump::from);
    for (; jump != program.jumps.end() && jump->from < caller.end; ++jump) {
      Routine& callee = program.routines[&program.routine_of(jump->to) - program.routines.data()];
      if (callee.selected || callee.first != jump->to) continue;
      callee.selected = true;
      pending.push_back(&callee);
    }
  }
}

}  // namespace wavesim::assembly
