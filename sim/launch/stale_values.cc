#include "sim/launch/stale_values.h"

#include <algorithm>

namespace wavesim::sim {
namespace {

void copy(uint16_t number, const exec::Wave& from, exec::Wave& to) {
  if (number >= isa::reg::kVgpr0) {
    to.vector(number) = from.vector(number);
  } else {
    to.write(number, from.read(number));
  }
}

void zero_if_unset(uint16_t number, exec::Wave& wave) {
  const exec::Scalar zero = exec::Scalar::of(0);
  if (number >= isa::reg::kVgpr0) {
    exec::Vector& vector = wave.vector(number);
    exec::for_each_lane(vector.unset_lanes(), [&](int lane) { vector.set_lane(lane, zero); });
  } else if (wave.read(number).unset != exec::kNoOrigin) {
    wave.write(number, zero);
  }
}

}  // namespace

void StaleValues::start(int wave, const exec::Wave& registers) {
  if (wave == std::ssize(waves_)) {
    waves_.push_back({Tracker(program_, machine_, scope_), registers, registers});
  }
  waves_[wave].tracker.start_wave();
  waves_[wave].previous = registers;
}

void StaleValues::before(int wave, isa::Index at, exec::Wave& registers) {
  WaveState& state = waves_[wave];
  const isa::Instruction& instruction = program_.code[at];
  to_restore_.clear();
  for (const Occurrence& hazard : state.tracker.issue(at)) {
    if (hazard.severity != Severity::error || hazard.kind == HazardKind::war) continue;
    for (uint16_t i = 0; i < hazard.registers.count; ++i) {
      const uint16_t number = hazard.registers.first + i;
      if (std::ranges::count(to_restore_, number) != 0) continue;
      const bool is_read = instruction.reads({number, 1});
      if (!is_read || !instruction.writes({number, 1})) {
        copy(number, registers, state.saved);
        to_restore_.push_back(number);
      }
      if (!is_read) continue;
      copy(number, state.previous, registers);
      zero_if_unset(number, registers);
    }
  }
  for (const isa::Operand& operand : instruction.operands()) {
    if (!operand.is_write()) continue;
    for (int i = 0; i < operand.count; ++i) copy(operand.first + i, registers, state.previous);
  }
}

void StaleValues::after(int wave, exec::Wave& registers) {
  for (const uint16_t number : to_restore_) copy(number, waves_[wave].saved, registers);
}

}  // namespace wavesim::sim
