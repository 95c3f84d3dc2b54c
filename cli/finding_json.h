// Findings as JSON. docs/formats.md describes the fields.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

#include "cli/diagnostic.h"
#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::cli {

using Json = nlohmann::ordered_json;

inline constexpr int kReportSchema = 1;

Json json_of(const Diagnostic& diagnostic);
Json json_of(const Unread& unread);
Json json_of(const isa::Program& program, const isa::Finding& finding);
Json json_of(const isa::Program& program, const isa::Gap& gap);

// What every report on one program starts with: schema, target, instructions, complete, findings
// and gaps. A command adds its own fields, and may clear `complete`.
Json report_json(const isa::Program& program, std::span<const isa::Finding> findings);

// On one line, or indented. Unlike Json::dump, these replace invalid UTF-8 and do not throw.
std::string compact_text(const Json& json);
void print_json(std::ostream& out, const Json& json);

// `text` as it reads back from such JSON.
std::string valid_utf8(std::string_view text);

}  // namespace wavesim::cli
