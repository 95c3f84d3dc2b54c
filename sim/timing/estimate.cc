#include "sim/timing/estimate.h"

#include <memory>
#include <utility>

#include "sim/timing/clock.h"
#include "sim/timing/route.h"
#include "support/error.h"

namespace wavesim::sim::timing {
namespace {

struct Stopwatch : Listener {
  Cycle cycles = 0;
  Cycle in_flight = 0;  // How much longer the last instruction so far takes to finish.
  int64_t steps = 0;

  void on_issue(const Issue& issue) override {
    cycles += issue.cycles();
    in_flight = issue.result - issue.done;
    // Calls that call twice, many levels deep, make a short program's path very long.
    if (++steps > kMaxSteps) throw InputError("the program's path is too long to estimate");
  }
};

}  // namespace

int64_t estimate_cycles(std::span<const isa::Instruction> code, const isa::Target& target,
                        const Parameters& parameters) {
  if (code.empty()) return 0;
  const Segment whole{0, static_cast<isa::Index>(code.size())};
  Stopwatch stopwatch;
  simulate_alone(Plan(code, target, parameters), std::make_unique<FixedPath>(std::vector{whole}),
                 stopwatch);
  return stopwatch.cycles + (code.back().is(isa::Class::end) ? stopwatch.in_flight : 0);
}

int64_t estimate_cycles(const Program& program, const Parameters& parameters) {
  const Plan plan(program, parameters);
  const Loops loops(program);
  const Steering steering;
  Stopwatch stopwatch;
  for (const Routine* routine : entry_routines(program)) {
    simulate_alone(plan, std::make_unique<Route>(loops, *routine, steering), stopwatch);
  }
  return stopwatch.cycles;
}

}  // namespace wavesim::sim::timing
