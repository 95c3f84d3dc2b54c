// What a pass sees: one stretch of code, questions about it, and a way to change it.
#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "opt/access.h"
#include "opt/alu.h"
#include "opt/code.h"
#include "opt/layout.h"
#include "opt/liveness.h"
#include "opt/options.h"
#include "opt/report.h"
#include "opt/toolkit.h"

namespace wavesim::opt {

// What all the regions of a routine share.
struct Workshop {
  Code& code;
  Toolkit& toolkit;
  const Options& options;
  std::optional<FloatMode> float_mode;  // None if it is not known.
  const std::vector<bool>& pinned;      // Instructions that must stay as they are.
  std::vector<Rewrite>& rewrites;
};

class Region {
 public:
  Region(const Workshop& workshop, Stretch stretch, const RegisterSet& live_out)
      : workshop_(workshop), stretch_(stretch), live_out_(live_out) {}

  const Code& code() const { return workshop_.code; }
  Toolkit& toolkit() const { return workshop_.toolkit; }
  const isa::Target& target() const { return toolkit().target(); }
  const Options& options() const { return workshop_.options; }
  const std::optional<FloatMode>& float_mode() const { return workshop_.float_mode; }

  auto indices() const { return std::views::iota(stretch_.first, stretch_.end); }
  Index end() const { return stretch_.end; }
  const isa::Instruction& operator[](Index at) const { return code()[at]; }

  // These two take any index of the program.
  std::optional<Alu> alu(Index at) const;
  std::optional<Access> access(Index at) const;

  // The last instruction before `at` that writes any of these registers.
  std::optional<Index> writer_of(isa::RegisterRange range, Index at) const;

  // All the instructions that read what `at` wrote to these registers. None if the value outlives
  // the region or gets mixed with another.
  std::optional<std::vector<Index>> readers_of(isa::RegisterRange range, Index at) const;

  // Whether nothing reads what `at` writes, outside `except`.
  bool writes_are_dead(Index at, isa::RegisterRange except = {}) const;

  // Of the instructions strictly between two.
  bool is_written(isa::RegisterRange range, Index after, Index before) const;
  bool is_read(isa::RegisterRange range, Index after, Index before) const;

  // The shortest text that the target can run.
  Encoded encode(const Alu& alu) const;
  Encoded encode(const Access& access) const;

  // Makes the changes, unless that would make the code around them slower or longer once padded.
  bool propose(std::string_view rule, std::vector<Change> changes);

  void note_near_miss(Index at, Index other, std::string_view reason);

  // For whoever runs the passes.
  void begin_pass(std::string_view name);
  std::vector<NearMiss> take_near_misses() { return std::move(near_misses_); }

 private:
  Cost cost_with(const std::vector<Change>& changes, Stretch window) const;
  std::optional<std::string> objection_to(const std::vector<Change>& changes) const;

  const Workshop& workshop_;
  Stretch stretch_;
  const RegisterSet& live_out_;
  std::string_view pass_;
  std::vector<NearMiss> near_misses_;
};

}  // namespace wavesim::opt
