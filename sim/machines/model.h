// A machine description made ready to run: what each kind of instruction does in it.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "program/finding.h"
#include "program/program.h"
#include "sim/machines/machine.h"
#include "sim/machines/traits.h"
#include "sim/machines/wiring.h"

namespace wavesim::sim {

inline constexpr size_t kMaxScoreboards = 128;
inline constexpr size_t kMaxReleases = 6;

// Queues and errata are numbered together. Bit i of a set stands for scoreboard i.
using ScoreboardId = uint8_t;
using ScoreboardSet = __uint128_t;

constexpr ScoreboardSet set_of(size_t board) { return ScoreboardSet{1} << board; }

template <typename Visit>
void for_each_member(ScoreboardSet boards, const Visit& visit) {
  for (int first = 0; boards != 0; first += 64, boards >>= 64) {
    for (auto word = static_cast<uint64_t>(boards); word != 0; word &= word - 1) {
      visit(static_cast<ScoreboardId>(first + std::countr_zero(word)));
    }
  }
}

// Stands for a row's `caveat` text; 0 for none.
using Caveat = uint16_t;

// A Scoreboard with its selectors compiled and its names resolved. The lists run beside the row's.
struct CompiledScoreboard {
  struct Step {
    Pattern pattern;
    Caveat caveat = 0;
    int depth = 0;          // Of a release: the followers that settle it without a wait, or 0.
    ScoreboardId next = 0;  // Of a conflict that opens.
  };

  const Scoreboard* row = nullptr;
  Step opener;
  std::vector<Step> releases;
  std::vector<Step> reorderings;
  std::vector<Step> conflicts;
  ScoreboardSet opens = 0;
  Caveat lingering_caveat = 0;
  bool is_mark = false;  // Code outside may leave it open, and it only opens other scoreboards.
};

// The scoreboards that an operand, or an instruction as a whole, opens or conflicts with.
struct Triggers {
  ScoreboardSet opens = 0;
  ScoreboardSet conflicts = 0;
};

// What the model does with all instructions that have the same traits.
struct Profile {
  Traits traits;
  std::array<PortId, kOperandKinds> ports{};

  std::array<Triggers, kOperandKinds> operands{};
  Triggers bare;             // Through no register.
  Triggers any;              // Through any operand, or bare.
  ScoreboardSet victim = 0;  // In conflict in a way that is a hazard.
  ScoreboardSet faulty = 0;  // Errata that it trips by itself.
  ScoreboardSet follows = 0;
  ScoreboardSet ends = 0;  // One such follower settles these, with no caveat.
  ScoreboardSet reorderings = 0;
  std::array<uint8_t, kMaxScoreboards> releases_followed{};  // A bit for each release condition.
};

// A program, as the model sees it.
struct Workload {
  const Program* program = nullptr;
  std::vector<const Profile*> profiles;  // One for each instruction.
  ScoreboardSet boards = 0;              // Those that could end in a hazard here.
  bool ports = true;
};

class Model {
 public:
  // Throws InputError.
  explicit Model(Machine machine);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  Workload prepare(const Program& program, Scope scope);
  const Profile& profile_of(const isa::Instruction& instruction);

  // The slot, counted from its issue, in which its last port writes. 0 if none has a time.
  int last_write_of(const isa::Instruction& instruction);

  // The id of a hazard between `subjects`: a scoreboard, or a pair of ports and the path between
  // them. It is the last of them if the machine states none.
  std::string id_of(std::initializer_list<std::string> subjects, const isa::Instruction* producer,
                    const isa::Instruction& consumer, bool is_exact = false) const;

  const Machine& machine() const { return machine_; }
  const Wiring& wiring() const { return wiring_; }
  const CompiledScoreboard& compiled(ScoreboardId board) const { return boards_[board]; }
  size_t board_count() const { return boards_.size(); }
  std::string_view text_of(Caveat caveat) const { return caveats_[caveat]; }

  ScoreboardSet expert_boards() const { return expert_boards_; }
  ScoreboardSet apart_boards() const { return apart_boards_; }
  ScoreboardSet entry_boards() const { return entry_boards_; }
  ScoreboardSet call_boards() const { return call_boards_; }
  ScoreboardSet address_boards() const { return address_boards_; }

 private:
  // Instructions with the same classes.
  struct Kind {
    Traits settled;
    std::vector<Trait> open;
    std::vector<const Profile*> profiles;
  };

  void compile(const Scoreboard& row, const std::vector<const Scoreboard*>& rows);
  Caveat add_caveat(const std::string& text);

  const Profile& build_profile(const Traits& traits);
  ScoreboardSet live_boards(ScoreboardSet allowed, ScoreboardSet victims) const;

  Machine machine_;
  TraitTable traits_;
  Wiring wiring_;
  std::vector<CompiledScoreboard> boards_;
  std::vector<std::string_view> caveats_{""};
  ScoreboardSet expert_boards_ = 0;
  ScoreboardSet apart_boards_ = 0;
  ScoreboardSet entry_boards_ = 0;
  ScoreboardSet call_boards_ = 0;
  ScoreboardSet address_boards_ = 0;
  std::unordered_map<isa::Classes, Kind, isa::Classes::Hash> kinds_;
  std::unordered_map<Traits, Profile, Traits::Hash> profiles_;
  mutable std::unordered_map<std::string, std::vector<const HazardId*>> ids_;  // By subjects.
};

}  // namespace wavesim::sim
