#include "asm/rewrite/fixed_code.h"

#include <algorithm>

#include "asm/pc_references.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

using isa::Class;
using isa::Index;

// A routine's straight opening holds no jump table, as nothing there can be found by an address.
Index end_of_opening(const Program& program, const Routine& routine) {
  const auto label = std::ranges::upper_bound(program.labels, routine.first, {}, &Label::at);
  const Index end = label == program.labels.end() ? routine.end : std::min(label->at, routine.end);
  Index at = routine.first;
  while (at < end && !program.code[at].is_any(
                         {Class::getpc, Class::branch, Class::jump, Class::call, Class::end})) {
    ++at;
  }
  return at;
}

bool points_inside(const Routine& routine, const PcReferences& references) {
  const auto target = std::ranges::upper_bound(references.targets, routine.first);
  return target != references.targets.end() && *target < routine.end;
}

}  // namespace

std::vector<FixedCode> find_fixed_code(const Input& input) {
  const Program& program = input.program;
  const PcReferences references = find_pc_references(input);
  std::vector<FixedCode> fixed;
  const auto quote = [&](Index at) {
    return cat('`', program.places[at].text, "` at line ", program.places[at].line);
  };
  for (const Gap& gap : program.gaps) {
    if (!is_computed_jump(program, gap)) continue;
    // A call through a pointer goes to the start of a function, unless there is a sign of a table.
    const Routine& routine = program.routine_of(gap.at);
    if (program.code[gap.at].is(Class::call) && !points_inside(routine, references)) continue;
    fixed.push_back({end_of_opening(program, routine), routine.end,
                     cat("might move an entry of the jump table of ", quote(gap.at))});
  }
  for (const Index getpc : references.untracked) {
    fixed.push_back({end_of_opening(program, program.routine_of(getpc)), program.size(),
                     cat("might move what is found from the PC of ", quote(getpc))});
  }
  return fixed;
}

}  // namespace wavesim::assembly
