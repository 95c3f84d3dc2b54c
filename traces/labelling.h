// Labels for all that a program reaches by a number, and its instructions with those put in.
#pragma once

#include <map>
#include <string>

#include "traces/input.h"

namespace wavesim::traces {

struct Labelling {
  std::map<isa::Index, std::string> labels;  // The size of the program stands for its end.
  std::map<isa::Index, std::string> bases;   // Labels that must stay right after an s_getpc_b64.
  std::map<isa::Index, std::string> texts;
};

// With `all_branches`, those that name a label get a new one too.
Labelling label(const Input& input, bool all_branches);

}  // namespace wavesim::traces
