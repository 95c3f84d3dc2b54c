// Findings as text, in the manner of clang.
#pragma once

#include <ostream>

#include "api/diagnostic.h"
#include "report/format.h"

namespace wavesim::report {

void print_finding(std::ostream& out, const api::Diagnostic& diagnostic, bool colour);
void print_gap(std::ostream& out, const api::CoverageGap& gap, bool colour);

}  // namespace wavesim::report
