// Acts hazards out, in place of program order.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/launch/workgroup.h"
#include "sim/scoreboard/tracker.h"

namespace wavesim::sim {

// A read that comes too early gets what the register held before, or zero if it was never set. A
// write that comes too early is lost under the one that it overtook. Warnings change nothing.
class StaleValues : public Interceptor {
 public:
  // The program and the machine must outlive it.
  StaleValues(const Program& program, const Machine& machine, Scope scope)
      : program_(program), machine_(machine), scope_(scope) {}

  void start(int wave, const exec::Wave& registers) override;
  void before(int wave, isa::Index at, exec::Wave& registers) override;
  void after(int wave, exec::Wave& registers) override;

 private:
  struct WaveState {
    Tracker tracker;
    exec::Wave previous;  // What each register held before its last write.
    exec::Wave saved;
  };

  const Program& program_;
  const Machine& machine_;
  Scope scope_;
  std::vector<WaveState> waves_;
  std::vector<uint16_t> to_restore_;  // From `saved`, after the present instruction.
};

}  // namespace wavesim::sim
