#pragma once

#include <string_view>

#include "hazards/catalogue.h"
#include "program/program.h"

namespace wavesim::hazards {

// A few instructions that break the hazard's rule.
struct Example {
  Program program;
  std::string_view table;  // A built-in table that has the rule.
};

Example example_of(const Hazard& hazard);

}  // namespace wavesim::hazards
