#include "cli/check/savings.h"

#include <algorithm>

#include "sim/timing/estimate.h"

namespace wavesim::cli::check {
namespace {

using isa::Class;
using isa::Index;

// Far enough to take in the load that a wait is for, and the next wait, in most code.
constexpr Index kReach = 48;

bool falls_through(const isa::Instruction& instruction) {
  return instruction.is(Class::conditional) ||
         !instruction.is_any({Class::branch, Class::jump, Class::call, Class::end});
}

struct Window {
  Index first;
  Index end;
};

Window window_around(const isa::Program& program, Index at) {
  const isa::Routine& routine = program.routine_of(at);
  Window window = {at, at + 1};
  while (window.first > routine.first && at - window.first < kReach &&
         falls_through(program.code[window.first - 1])) {
    --window.first;
  }
  while (window.end < routine.end && window.end - at <= kReach &&
         falls_through(program.code[window.end - 1])) {
    ++window.end;
  }
  return window;
}

}  // namespace

std::vector<int64_t> cycles_saved(const isa::Program& program,
                                  std::span<const hazards::Needless> needless) {
  if (needless.empty()) return {};
  // The draft decodes the text of each replacement.
  std::vector<isa::Edit> edits;
  for (const hazards::Needless& padding : needless) edits.push_back(padding.edit);
  isa::Draft trimmed(program);
  trimmed.apply(std::move(edits));

  const sim::timing::Figures figures = sim::timing::built_in_figures(program.target);
  std::vector<int64_t> savings;
  std::vector<isa::Instruction> code;
  Index cursor = 0;
  for (const hazards::Needless& padding : needless) {
    const Index at = padding.edit.at;
    const Window window = window_around(program, at);
    code.assign(program.code.begin() + window.first, program.code.begin() + window.end);
    const int64_t before = estimate_cycles(code, program.target, figures);

    const Index size = trimmed.program().size();
    while (cursor < size && trimmed.origin_of(cursor) < at) ++cursor;
    const auto place = code.begin() + (at - window.first);
    if (cursor < size && trimmed.origin_of(cursor) == at) {
      *place = trimmed.program().code[cursor];
    } else {
      code.erase(place);
    }
    savings.push_back(
        std::max<int64_t>(before - estimate_cycles(code, program.target, figures), 0));
  }
  return savings;
}

}  // namespace wavesim::cli::check
