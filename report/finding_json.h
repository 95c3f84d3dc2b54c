// Findings as JSON. docs/formats.md describes the fields.
#pragma once

#include "api/diagnostic.h"
#include "api/json.h"

namespace wavesim::report {

using api::compact_text;
using api::Json;
using api::print_json;

inline constexpr int kReportSchema = 1;

Json json_of(const api::Diagnostic& diagnostic);
Json json_of(const api::CoverageGap& gap);
Json json_of(const api::LdsCoverage& lds);

// What every report on one program starts with: schema, target, instructions, complete, findings
// and gaps. A command adds its own fields.
Json report_json(const api::Verdict& verdict);

}  // namespace wavesim::report
