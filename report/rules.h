// The reports of `rules`.
#pragma once

#include <ostream>
#include <span>

#include "api/rules.h"

namespace wavesim::report {

// What every source asks and an example, for one rule; else the rows.
void print_text(std::ostream& out, const api::RulesResult& result);

// A file that --rules reads.
void print_json(std::ostream& out, const api::RulesResult& result);

void print_text(std::ostream& out, const api::TableDifference& difference);
void print_json(std::ostream& out, const api::TableDifference& difference);

// docs/rules.md
void print_reference(std::ostream& out, std::span<const api::RuleExplanation> rules);

}  // namespace wavesim::report
