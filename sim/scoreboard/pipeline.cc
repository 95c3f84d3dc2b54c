#include "sim/scoreboard/pipeline.h"

#include <algorithm>

namespace wavesim::sim {
namespace {

constexpr size_t kRetireAt = 48;

// Nearly every function ends in a VALU write, which DPP in the caller's very first slot would
// overtake. To warn of that would only teach users to ignore the warning.
constexpr int kMinDueOutside = 2;

}  // namespace

void Pipeline::issue(isa::Index at, const isa::Instruction& instruction, const Profile& profile) {
  Ports ports;
  PortSet conflicting = 0;
  for (size_t i = 0; i < instruction.operand_count; ++i) {
    ports[i] = profile.ports[kind_of(instruction.operands()[i])];
    if (ports[i] != kNoPort) conflicting |= wiring_.conflicting_ports(ports[i]);
  }
  if ((conflicting & busy_ports_) != 0 || accesses_.size() >= kRetireAt) catch_up();
  if ((conflicting & busy_ports_) != 0) race_all(at, instruction, ports, conflicting);
  if (instruction.is(isa::Class::leaves)) return leave(at);

  lag_ += instruction.wait_states;
  for (size_t i = 0; i < instruction.operand_count; ++i) {
    if (ports[i] == kNoPort) continue;
    const int horizon = wiring_.horizon(ports[i], instruction.passes, Strictness::strict);
    if (horizon == 0) continue;
    accesses_.push_back({.access = access_of(instruction, instruction.operands()[i], ports[i]),
                         .age = -lag_,
                         .horizon = horizon,
                         .producer = at});
    busy_ports_ |= PortSet{1} << ports[i];
  }
  if (accesses_.empty()) lag_ = 0;
}

void Pipeline::catch_up() {
  busy_ports_ = 0;
  auto kept = accesses_.begin();
  for (PendingAccess& pending : accesses_) {
    pending.age += lag_;
    if (pending.age >= pending.horizon) continue;
    busy_ports_ |= PortSet{1} << pending.access.port;
    *kept++ = pending;
  }
  accesses_.erase(kept, accesses_.end());
  lag_ = 0;
}

void Pipeline::race_all(isa::Index at, const isa::Instruction& instruction, const Ports& ports,
                        PortSet conflicting) {
  for (PendingAccess& pending : accesses_) {
    if (((conflicting >> pending.access.port) & 1U) == 0) continue;
    int due = 0;
    uint32_t overwritten = 0;
    for (size_t i = 0; i < instruction.operand_count; ++i) {
      const isa::Operand& operand = instruction.operands()[i];
      const isa::RegisterRange shared = operand.range().intersection(pending.access.registers);
      if (shared.empty() || ports[i] == kNoPort || (!pending.access.writes && !operand.is_write()))
        continue;

      due =
          std::max(due, race(pending, at, access_of(instruction, operand, ports[i]), operand.role));
      if (pending.access.writes && operand.is_write()) overwritten |= pending.bits_of(shared);
    }
    // After an error the access goes on as if it had been padded, so one cause gives one finding.
    pending.age = std::max(pending.age, due);
    pending.overwritten |= overwritten;
  }
}

// Returns the wait states due, if falling short of them was an error.
int Pipeline::race(const PendingAccess& earlier, isa::Index at, const PortAccess& later,
                   isa::Role role) {
  const Race lenient = wiring_.race(earlier.access, later, Strictness::lenient);
  if (earlier.age < lenient.wait_states && !earlier.is_overwritten(later.registers)) {
    log_.add({at, Severity::error, LostRace{earlier, later, role, lenient}});
    return lenient.wait_states;
  }
  // What only a stricter source asks for, it asks of the register's last writer.
  if (lenient.wait_states <= 0 && earlier.is_overwritten(later.registers)) return 0;
  const Race strict = wiring_.race(earlier.access, later, Strictness::strict);
  const Race& longer = strict.wait_states > lenient.wait_states ? strict : lenient;
  if (earlier.age < longer.wait_states) {
    log_.add({at, Severity::warning, LostRace{earlier, later, role, longer}});
  }
  return 0;
}

void Pipeline::leave(isa::Index at) {
  catch_up();
  for (const PendingAccess& pending : accesses_) {
    // Calling conventions hand results over in vector registers.
    if (!pending.access.registers.is_vector()) continue;
    // They pass nothing in AGPRs, so only an MFMA lasts long enough to matter there.
    if (isa::file_of(pending.access.registers.first) == isa::RegisterFile::agpr &&
        pending.access.passes == 0) {
      continue;
    }
    // The jump itself is one wait state.
    const int due =
        wiring_.horizon(pending.access.port, pending.access.passes, Strictness::lenient) - 1;
    if (due >= kMinDueOutside && pending.age < due &&
        !pending.is_overwritten(pending.access.registers)) {
      log_.add({at, Severity::warning, Escape{pending, due}});
    }
  }
  restore({});
}

const std::vector<PendingAccess>& Pipeline::save() {
  catch_up();
  return accesses_;
}

void Pipeline::restore(const std::vector<PendingAccess>& accesses) {
  accesses_ = accesses;
  lag_ = 0;
  catch_up();
}

}  // namespace wavesim::sim
