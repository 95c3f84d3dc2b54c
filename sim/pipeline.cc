#include "sim/pipeline.h"

#include <algorithm>

namespace wavesim::sim {
namespace {

// Whether `instruction` becomes the last writer of every register that `access` writes.
bool takes_over(const isa::Instruction& instruction, const Access& access) {
  const isa::RegisterRange registers = access.touch.registers;
  return std::ranges::any_of(instruction.operands(), [&](const isa::Operand& operand) {
    return operand.is_write() && operand.range().intersection(registers) == registers;
  });
}

}  // namespace

void Pipeline::issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile) {
  const size_t earlier = accesses_.size();
  bool overwrites = false;
  for (const isa::Operand& operand : instruction.operands()) {
    const PortId port = profile.ports[kind_of(operand)];
    if (port == kNoPort) continue;
    const Touch touch{operand.range(), instruction.opcode, instruction.passes, port,
                      operand.is_write()};
    for (size_t i = 0; i < earlier; ++i) {
      Access& access = accesses_[i];
      if (!access.touch.registers.overlaps(touch.registers)) continue;
      if (access.touch.writes || touch.writes) race(access, at, touch, operand.role);
      overwrites |= access.touch.writes && touch.writes;
    }
    const int horizon = wiring_.horizon(touch, Reading::strict);
    if (horizon > 0) {
      accesses_.push_back(
          {.touch = touch, .horizon = static_cast<int16_t>(horizon), .producer = at});
    }
  }
  if (instruction.is(isa::Class::leaves)) return leave(at, instruction);

  for (size_t i = 0; i < earlier; ++i) {
    Access& access = accesses_[i];
    // After a hazard the access goes on as if it had been padded, so one cause gives one finding.
    access.age = std::max(access.age, access.padded_to) + instruction.wait_states;
    if (overwrites && access.touch.writes) access.overwritten |= takes_over(instruction, access);
  }
  std::erase_if(accesses_, [](const Access& access) { return access.age >= access.horizon; });
}

void Pipeline::race(Access& earlier, isa::Index at, const Touch& later, isa::Role role) {
  const Race lenient = wiring_.race(earlier.touch, later, Reading::lenient);
  if (earlier.age < lenient.wait_states && !earlier.overwritten) {
    log_.add({at, isa::Severity::error, LostRace{earlier, later, role, lenient}});
    earlier.padded_to = std::max<int16_t>(earlier.padded_to, lenient.wait_states);
    return;
  }
  const Race strict = wiring_.race(earlier.touch, later, Reading::strict);
  const Race& longer = strict.wait_states > lenient.wait_states ? strict : lenient;
  if (earlier.age < longer.wait_states) {
    log_.add({at, isa::Severity::warning, LostRace{earlier, later, role, longer}});
  }
}

void Pipeline::leave(isa::Index at, const isa::Instruction& instruction) {
  // The jump is a wait state, and so is the wait with which a callee starts.
  const int free_slots = instruction.is(isa::Class::call) ? 2 : 1;
  for (const Access& access : accesses_) {
    const int due = wiring_.horizon(access.touch, Reading::lenient) - free_slots;
    if (access.age < due && access.producer != at && !access.overwritten) {
      log_.add({at, isa::Severity::warning, Escape{access, due}});
    }
  }
  accesses_.clear();
}

}  // namespace wavesim::sim
