#include "sim/timing/units.h"

#include <algorithm>
#include <utility>

namespace wavesim::sim::timing {

Units::Units(const Plan& plan, bool cached)
    : figures_(plan.figures),
      simds_(figures_[Figure::simds]),
      pairs_((simds_.size() + 1) / 2),
      lds_(figures_),
      vmem_(figures_, cached),
      scalar_cache_(plan) {}

bool Units::delay(Wave& wave, int simd) {
  const Simd& parts = simds_[simd];
  const Pair& pair = pairs_[simd / 2];
  switch (wave.operation().unit) {
    case Unit::valu: return delay_valu(wave, parts);
    case Unit::matrix:
      return wave.hold(parts.matrix, Stall::matrix) ||
             wave.hold(std::max(parts.main_alu, parts.second_alu), Stall::valu);
    case Unit::scalar: return wave.hold(parts.scalar, Stall::scalar);
    case Unit::branch: return wave.hold(parts.branch, Stall::scalar);
    case Unit::lds:
      return wave.hold(parts.ports, Stall::matrix) ||
             wave.hold(std::max(pair.lds_bus, lds_.accepts_at()), Stall::lds);
    case Unit::vmem:
      return wave.hold(parts.ports, Stall::matrix) ||
             wave.hold(std::max({pair.vmem_bus, vmem_.accepts_at(wave.now()),
                                 wave.operation().stores ? store_port_ : 0}),
                       Stall::vmem);
    case Unit::none: break;
  }
  return false;
}

inline bool Units::delay_valu(Wave& wave, const Simd& simd) const {
  if (wave.hold(simd.ports, Stall::matrix) || wave.hold(ramp_gate_, Stall::valu)) return true;
  if (simd.last_valu == wave.now() && simd.next_pair > wave.now())
    return wave.hold(wave.now() + 1, Stall::valu);
  switch (wave.operation().pipes) {
    case Pipes::main: return wave.hold(simd.main_alu, Stall::valu);
    case Pipes::second: return wave.hold(simd.second_alu, Stall::valu);
    case Pipes::either: return wave.hold(std::min(simd.main_alu, simd.second_alu), Stall::valu);
    case Pipes::all:
      if (wave.hold(simd.whole_valu, Stall::matrix)) return true;
      break;
    case Pipes::both: break;
  }
  return wave.hold(std::max(simd.main_alu, simd.second_alu), Stall::valu);
}

const Issue& Units::execute(Wave& wave, int simd) {
  const Operation& operation = wave.operation();
  Simd& parts = simds_[simd];
  Cycle result = wave.now() + operation.latency;
  switch (operation.unit) {
    case Unit::valu: return execute_valu(wave, parts);
    case Unit::matrix: return execute_matrix(wave, parts);
    case Unit::lds: return execute_lds(wave, pairs_[simd / 2]);
    case Unit::vmem: return execute_vmem(wave, pairs_[simd / 2]);
    case Unit::scalar:
      parts.scalar = wave.now() + operation.busy;
      if (operation.action == Action::scalar_memory) {
        result = scalar_cache_.request(operation, wave.now());
      }
      break;
    case Unit::branch: parts.branch = wave.now() + operation.busy; break;
    case Unit::none: break;
  }
  return wave.issue(result, operation.busy);
}

// After a pause the hardware lets VALU work grow slowly, which a lone wave never notices.
inline void Units::ramp_up(Cycle now) {
  if (now > valu_awake_until_) ramp_left_ = figures_[Figure::valu_ramp];
  valu_awake_until_ = now + figures_[Figure::valu_sleep];
  if (ramp_left_ == 0) return;
  --ramp_left_;
  ramp_gate_ = now + 1;
}

inline const Issue& Units::execute_valu(Wave& wave, Simd& simd) {
  ramp_up(wave.now());
  if (std::exchange(simd.last_valu, wave.now()) == wave.now())
    simd.next_pair = wave.now() + figures_[Figure::pair_interval];

  const Operation& operation = wave.operation();
  const Cycle start = std::max(wave.now(), wave.operands_ready());
  const bool second_only = operation.pipes == Pipes::second ||
                           (operation.pipes == Pipes::either && simd.second_alu <= wave.now());
  if (!second_only) simd.main_alu = start + operation.busy;
  if (second_only || operation.pipes >= Pipes::both) simd.second_alu = start + operation.busy;
  return wave.issue(start + operation.latency, operation.busy);
}

inline const Issue& Units::execute_matrix(Wave& wave, Simd& simd) {
  const Operation& operation = wave.operation();
  valu_awake_until_ = wave.now() + figures_[Figure::valu_sleep];
  const Cycle start = std::max(wave.now(), wave.operands_ready());
  simd.matrix = start + operation.busy;
  simd.whole_valu = simd.matrix + figures_[Figure::matrix_to_whole_valu];
  simd.ports = start + std::min<int>(operation.busy, figures_[Figure::matrix_reads]);
  simd.main_alu = simd.second_alu = operation.pipes == Pipes::all ? simd.matrix : simd.ports;
  return wave.issue(start + operation.latency, operation.busy);
}

// The wave stays with an LDS instruction until its operands are over the bus.
inline const Issue& Units::execute_lds(Wave& wave, Pair& pair) {
  const int sending = wave.operation().sent * figures_[Figure::bus_cycles];
  pair.lds_bus = wave.now() + sending;
  const Answer answer = lds_.request(wave.operation(), wave.now());
  return wave.issue(answer.at, answer.busy, sending);
}

// A store's data follows later, so its wave goes on at once.
inline const Issue& Units::execute_vmem(Wave& wave, Pair& pair) {
  const Operation& operation = wave.operation();
  pair.vmem_bus = wave.now() + figures_[Figure::bus_cycles];
  if (operation.stores) {
    store_port_ = wave.now() + (operation.sent - 1) * figures_[Figure::bus_cycles];
  }
  const Answer answer = vmem_.request(operation, wave.now());
  return wave.issue(answer.at, answer.busy);
}

}  // namespace wavesim::sim::timing
