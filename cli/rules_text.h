// Rule tables for people to read.
#pragma once

#include <ostream>

#include "hazards/catalogue.h"
#include "hazards/table.h"

namespace wavesim::cli {

void print_table(std::ostream& out, const hazards::Table& table);

// Each table holds the rows that the other lacks.
void print_differing_rows(std::ostream& out, const hazards::Table& first,
                          const hazards::Table& second);

// What every source asks, and an example before and after `fix`.
void print_explanation(std::ostream& out, const hazards::Hazard& hazard);

// docs/rules.md
void print_reference(std::ostream& out);

}  // namespace wavesim::cli
