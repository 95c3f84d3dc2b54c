// A text with conditions, or with symbols from the command line, stands for several programs. Only
// one of them is read, and an edit has to be right for all.
#pragma once

#include <string>
#include <vector>

#include "asm/input.h"

namespace wavesim::assembly {

struct Builds {
  // What sets the builds apart, as in "`.ifdef BIAS` at k.s:6". Empty if there is only one.
  std::string cause;

  // A line that counts the instructions or bytes after it, which may be others in another build.
  std::string counting_line;

  // For each instruction: whether another build may lack it, and whether its line names a symbol.
  std::vector<bool> is_conditional;
  std::vector<bool> is_symbolic;
};

Builds find_builds(const Input& input);

}  // namespace wavesim::assembly
