// Code that must keep its size, because something that cannot be adjusted finds its place by it.
#pragma once

#include <string>
#include <vector>

#include "asm/input.h"

namespace wavesim::assembly {

struct FixedCode {
  isa::Index first = 0;
  isa::Index end = 0;
  std::string reason;  // Goes on from "a change here ...".
};

std::vector<FixedCode> find_fixed_code(const Input& input);

}  // namespace wavesim::assembly
