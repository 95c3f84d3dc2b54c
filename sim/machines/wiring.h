// A machine's ports and the links between them: when one access is clear of another.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "isa/instruction.h"
#include "sim/machines/machine.h"
#include "sim/machines/traits.h"

namespace wavesim::sim {

using PortId = uint8_t;
inline constexpr PortId kNoPort = 255;
inline constexpr size_t kMaxPorts = 64;
using PortSet = uint64_t;

// An operand on its way through a port.
struct PortAccess {
  isa::RegisterRange registers;
  isa::Opcode opcode = isa::kNoOpcode;
  uint8_t passes = 0;
  PortId port = kNoPort;
  bool writes = false;

  bool operator==(const PortAccess&) const = default;
};

inline PortAccess access_of(const isa::Instruction& instruction, const isa::Operand& operand,
                            PortId port) {
  return {operand.range(), instruction.opcode, instruction.passes, port, operand.is_write()};
}

// Two accesses to one register, each timed from its own instruction's issue.
struct Race {
  int wait_states = 0;  // That keep them in program order.
  int earlier_ends = 0;
  int later_begins = 0;
  const Link* path = nullptr;  // What set earlier_ends, if the port did not.
};

class Wiring {
 public:
  // `machine` must outlive the wiring.
  Wiring(const Machine& machine, TraitTable& traits);

  const std::vector<Pattern>& patterns() const { return patterns_; }
  Race race(const PortAccess& earlier, const PortAccess& later, Strictness strictness) const;

  // The caveat that makes the strict machine's race the longer one.
  std::string_view caveat(const PortAccess& earlier, const PortAccess& later) const;

  // The ports that an access through this one can overtake, or is made to wait for.
  PortSet conflicting_ports(PortId port) const { return conflicting_[port]; }

  // A bound on the wait states that any later instruction could need after an access.
  int horizon(PortId port, int passes, Strictness strictness) const {
    return horizons_[port][static_cast<size_t>(strictness)][std::min<size_t>(passes, kMaxPasses)];
  }

 private:
  static constexpr size_t kMaxPasses = 16;
  using Horizons = std::array<std::array<int16_t, kMaxPasses + 1>, 2>;

  struct Junction {
    std::vector<const Link*> interlocks;
    std::vector<const Link*> paths;
  };

  const Junction& junction(PortId from, PortId to) const {
    return junctions_[from * patterns_.size() + to];
  }
  void connect(const Link& link, std::vector<const Link*> Junction::* list);
  void note_longest_race(const PortAccess& earlier, const PortAccess& later);

  const std::vector<Port>& ports_;
  std::vector<Pattern> patterns_;
  std::vector<Junction> junctions_;
  std::vector<Horizons> horizons_;
  std::vector<PortSet> conflicting_;
};

}  // namespace wavesim::sim
