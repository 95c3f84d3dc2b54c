// Labels for all that a program reaches by a number, and its instructions with those put in.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "asm/input.h"

namespace wavesim::assembly {

struct Labelling {
  std::map<isa::Index, std::string> labels;  // The size of the program stands for its end.
  std::map<isa::Index, std::string> bases;   // Labels that must stay right after an s_getpc_b64.
  std::map<isa::Index, std::string> texts;
  std::set<uint64_t> data;  // The addresses that now go by a data_label().
};

// Assembly keeps the labels that it has. In a listing, every branch gets a new one.
Labelling label(const Input& input);

}  // namespace wavesim::assembly
