#include "api/check/cycles_saved.h"

#include <algorithm>
#include <ranges>

#include "isa/decoder.h"
#include "sim/timing/estimate.h"

namespace wavesim::api {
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

Window window_around(const wavesim::Program& program, Index at) {
  const Routine& routine = program.routine_of(at);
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

// A wave does not end until its memory operations are done.
std::vector<isa::Instruction> drain_at_end(const isa::Target& target, isa::Decoder& decoder) {
  isa::Waits all;
  for (const isa::Counter counter : isa::kMemoryCounters) {
    if (capacity_of(counter, target.family()) > 0) all.set(counter, 0);
  }
  std::vector<isa::Instruction> code;
  for (const std::string& line : spell_waits(all, target.family())) {
    code.push_back(decoder.decode(line));
  }
  return code;
}

void apply(const Edit& edit, std::vector<isa::Instruction>::iterator place,
           std::vector<isa::Instruction>& code, isa::Decoder& decoder) {
  switch (edit.kind) {
    case Edit::Kind::insert_before: code.insert(place, decoder.decode(edit.text)); break;
    case Edit::Kind::replace: *place = decoder.decode(edit.text); break;
    case Edit::Kind::remove: code.erase(place); break;
    case Edit::Kind::insert_after: code.insert(place + 1, decoder.decode(edit.text)); break;
  }
}

}  // namespace

std::vector<std::optional<int64_t>> cycles_saved(const wavesim::Program& program,
                                                 std::span<const hazards::Needless> needless) {
  if (needless.empty()) return {};
  const sim::Parameters parameters = sim::built_in_parameters(program.target);
  isa::Decoder decoder(program.target);
  const std::vector<isa::Instruction> drain = drain_at_end(program.target, decoder);
  std::vector<std::optional<int64_t>> saved(needless.size());
  std::vector<isa::Instruction> code;
  for (size_t i = 0; i < needless.size(); ++i) {
    if (needless[i].edits.empty()) continue;
    const Window window = window_around(program, needless[i].note.consumer);
    code.assign(program.code.begin() + window.first, program.code.begin() + window.end);
    if (code.back().is(Class::end)) code.insert(code.end() - 1, drain.begin(), drain.end());
    const int64_t before = sim::timing::estimate_cycles(code, program.target, parameters);
    // From the last, so that the positions of the others hold.
    for (const Edit& edit : std::views::reverse(needless[i].edits)) {
      if (edit.at >= window.end) continue;
      apply(edit, code.begin() + (edit.at - window.first), code, decoder);
    }
    saved[i] = std::max<int64_t>(
        before - sim::timing::estimate_cycles(code, program.target, parameters), 0);
  }
  return saved;
}

}  // namespace wavesim::api
