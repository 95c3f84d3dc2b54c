// A machine description made ready to run: what each kind of instruction does in it.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/finding.h"
#include "isa/program.h"
#include "sim/machine.h"
#include "sim/traits.h"
#include "sim/wiring.h"

namespace wavesim::sim {

inline constexpr size_t kMostHolds = 64;
inline constexpr size_t kMostProofs = 6;

// Queues and errata are numbered together. Bit i of a set stands for hold i.
using HoldId = uint8_t;
using HoldSet = uint64_t;

constexpr HoldSet set_of(size_t hold) { return HoldSet{1} << hold; }

template <typename Visit>
void for_each_member(HoldSet holds, const Visit& visit) {
  for (; holds != 0; holds &= holds - 1) visit(static_cast<HoldId>(std::countr_zero(holds)));
}

// Stands for a row's `doubted` text; 0 for none.
using Doubt = uint16_t;

// A Hold with its selectors compiled and its names resolved. The lists run beside the row's.
struct Mechanism {
  struct Step {
    Pattern pattern;
    Doubt doubt = 0;
    int depth = 0;    // Of a proof: the followers that settle it without a wait, or 0.
    HoldId next = 0;  // Of an exposure that opens.
  };

  const Hold* row = nullptr;
  Step opener;
  std::vector<Step> proofs;
  std::vector<Step> disorders;
  std::vector<Step> exposures;
  HoldSet opens = 0;
  Doubt lingering_doubt = 0;
  bool is_mark = false;  // Code outside may leave it open, and it only opens other holds.
};

// The holds that an operand, or an instruction as a whole, opens and is exposed to.
struct Contacts {
  HoldSet opens = 0;
  HoldSet exposed = 0;
};

// What the model does with all instructions that have the same traits.
struct Profile {
  Traits traits;
  std::array<PortId, kOperandKinds> ports{};

  std::array<Contacts, kOperandKinds> operands{};
  Contacts bare;       // Through no register.
  Contacts any;        // Through any operand, or bare.
  HoldSet victim = 0;  // Exposed in a way that is a hazard.
  HoldSet faulty = 0;  // Errata that it trips by itself.
  HoldSet follows = 0;
  HoldSet ends = 0;  // One such follower settles these, beyond doubt.
  HoldSet disorders = 0;
  std::array<uint8_t, kMostHolds> proofs_followed{};  // A bit for each proof.
};

// A program, as the model sees it.
struct Workload {
  const isa::Program* program = nullptr;
  std::vector<const Profile*> profiles;  // One for each instruction.
  HoldSet holds = 0;                     // Those that could end in a hazard here.
  bool ports = true;
};

class Model {
 public:
  // Throws InputError.
  explicit Model(Machine machine);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  Workload prepare(const isa::Program& program, isa::Scope scope);

  const Machine& machine() const { return machine_; }
  const Wiring& wiring() const { return wiring_; }
  const Mechanism& mechanism(HoldId hold) const { return mechanisms_[hold]; }
  size_t hold_count() const { return mechanisms_.size(); }
  std::string_view text_of(Doubt doubt) const { return doubts_[doubt]; }

  HoldSet expert_holds() const { return expert_holds_; }
  HoldSet apart_holds() const { return apart_holds_; }
  HoldSet entry_holds() const { return entry_holds_; }
  HoldSet call_holds() const { return call_holds_; }
  HoldSet address_holds() const { return address_holds_; }

 private:
  // Instructions with the same classes.
  struct Kind {
    Traits settled;
    std::vector<Trait> open;
    std::vector<const Profile*> profiles;
  };

  void compile(const Hold& row, const std::vector<const Hold*>& rows);
  Doubt add_doubt(const std::string& text);
  const Profile& profile_of(const isa::Instruction& instruction);
  const Profile& build_profile(const Traits& traits);
  HoldSet live_holds(HoldSet allowed, HoldSet victims) const;

  Machine machine_;
  TraitTable traits_;
  Wiring wiring_;
  std::vector<Mechanism> mechanisms_;
  std::vector<std::string_view> doubts_{""};
  HoldSet expert_holds_ = 0;
  HoldSet apart_holds_ = 0;
  HoldSet entry_holds_ = 0;
  HoldSet call_holds_ = 0;
  HoldSet address_holds_ = 0;
  std::unordered_map<isa::Classes, Kind, isa::Classes::Hash> kinds_;
  std::unordered_map<Traits, Profile, Traits::Hash> profiles_;
};

}  // namespace wavesim::sim
