// Pads a user's text, and checks what comes of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hazards/rulebook.h"
#include "isa/finding.h"
#include "traces/input.h"

namespace wavesim::api {

struct Repair {
  traces::Input result;
  int64_t added = 0;  // Instructions.
  int64_t changed = 0;
  int64_t removed = 0;
  std::vector<isa::Finding> findings;  // In the result: those that padding cannot cure.
  std::vector<std::string> notes;      // On each routine that was not trimmed, fit to show.

  // What sets the builds of the text apart; empty if it has only one.
  std::string builds;
};

// Throws InputError where the padding has no place in the text.
Repair repair(const traces::Input& input, const hazards::Rulebook& rulebook, isa::Scope scope,
              bool trims);

}  // namespace wavesim::api
