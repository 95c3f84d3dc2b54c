#include "api/run/trace.h"

#include <algorithm>
#include <memory>

#include "support/text.h"

namespace wavesim::api {
namespace {

using traces::Step;
using traces::StepReader;

class TracedPath : public timing::Path {
 public:
  TracedPath(const Trace& trace, size_t wave, bool recorded_waits)
      : steps_(trace, wave), next_(steps_.next()), recorded_waits_(recorded_waits) {}

  std::optional<timing::Segment> next() override {
    if (!next_) return std::nullopt;
    timing::Segment range{next_->at, next_->at};
    if (recorded_waits_) range.recorded = next_->cycles;
    do {
      ++range.end;
      next_ = steps_.next();
    } while (!recorded_waits_ && next_ && next_->at == range.end);
    return range;
  }

 private:
  StepReader steps_;
  std::optional<Step> next_;
  bool recorded_waits_;
};

}  // namespace

Workload workload_of(const Trace& trace, bool recorded_waits) {
  Workload workload{.side_by_side = true};
  if (trace.whole_dispatch) workload.extent = timing::Extent::whole_dispatch;
  timing::Cycle origin = 0;
  for (size_t i = 0; i < trace.waves.size(); ++i) {
    const traces::TracedWave& wave = trace.waves[i];
    if (i == 0 || wave.compute_unit != trace.waves[i - 1].compute_unit) {
      workload.batches.push_back({cat("compute unit ", workload.batches.size())});
      origin = wave.start;
    }
    workload.add_wave(wave.name, {.simd = wave.simd,
                                  .slot = wave.slot,
                                  .workgroup = *wave.workgroup,
                                  .start = wave.start - origin});
    workload.steps += wave.steps;
  }
  workload.open = [&trace, recorded_waits](timing::WaveId wave) {
    return std::make_unique<TracedPath>(trace, wave, recorded_waits);
  };
  return workload;
}

Recording recording_of(const Trace& trace) {
  Recording recording{.cycles = std::vector<timing::Cycle>(trace.program.size())};
  for (size_t i = 0; i < trace.waves.size(); ++i) {
    Recording::Wave& wave = recording.waves.emplace_back();
    for (StepReader steps(trace, i); const std::optional<Step> step = steps.next();) {
      const isa::Instruction& instruction = trace.program.code[step->at];
      recording.cycles[step->at] += step->cycles;
      wave.cycles += step->cycles;
      if (instruction.is(isa::Class::wait)) wave.counter += step->cycles;
      if (instruction.is(isa::Class::barrier)) wave.barrier += step->cycles;
    }
  }
  return recording;
}

}  // namespace wavesim::api
