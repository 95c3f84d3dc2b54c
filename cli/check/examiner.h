// Checks one program as the command line asks.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "cli/check/verdict.h"
#include "hazards/rulebook.h"
#include "traces/input.h"

namespace wavesim::cli::check {

// Threads may share one.
class Examiner {
 public:
  // `table` must outlive it.
  Examiner(const hazards::Table& table, isa::Scope scope, bool notes_needless)
      : table_(table), scope_(scope), notes_needless_(notes_needless) {}

  Verdict examine(traces::Input input);

 private:
  void note_needless(const isa::Program& program, const hazards::Rulebook& rulebook,
                     std::vector<Diagnostic>& diagnostics) const;
  const hazards::Rulebook& rulebook_for(const isa::Target& target);

  const hazards::Table& table_;
  isa::Scope scope_;
  bool notes_needless_;
  std::mutex mutex_;
  std::map<std::string, hazards::Rulebook> rulebooks_;
};

}  // namespace wavesim::cli::check
