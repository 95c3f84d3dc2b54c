#include "sim/tracker.h"

#include "sim/wave.h"

namespace wavesim::sim {

struct Tracker::State {
  State(const isa::Program& program, const Machine& machine, isa::Scope scope)
      : model(machine),
        workload(model.prepare(program, scope)),
        log(model, program),
        wave(model, workload, log) {}

  Model model;
  Workload workload;
  FaultLog log;
  Wave wave;
  bool is_starting = true;
};

Tracker::Tracker(const isa::Program& program, const Machine& machine, isa::Scope scope)
    : state_(std::make_unique<State>(program, machine, scope)) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

void Tracker::start_wave() { state_->is_starting = true; }

void Tracker::issue(isa::Index at) {
  if (state_->is_starting) {
    state_->wave.start(state_->workload.program->routine_of(at).entry);
    state_->is_starting = false;
  }
  state_->wave.issue(at);
}

std::vector<isa::Finding> Tracker::findings() const { return state_->log.findings(Histories()); }

}  // namespace wavesim::sim
