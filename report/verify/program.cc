// The reports of `verify FILE`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/finding_json.h"
#include "report/finding_text.h"
#include "report/verify.h"
#include "support/text.h"

namespace wavesim::report {
namespace {

using verify::MatchedFinding;

struct Counts {
  int both = 0;
  int table_only = 0;
  int simulator_only = 0;
};

Counts counts_of(const std::vector<MatchedFinding>& matches) {
  Counts counts;
  for (const MatchedFinding& one : matches) {
    ++(!one.simulator ? counts.table_only : !one.table ? counts.simulator_only : counts.both);
  }
  return counts;
}

std::string_view finder_of(const MatchedFinding& matched) {
  return !matched.simulator ? "table" : !matched.table ? "simulator" : "both";
}

std::string place_of(const Program& program, isa::Index at) {
  return cat(program.file_of(at), ':', line_of(program, at));
}

std::string demand_of(const Program& program, const Finding& finding) {
  if (finding.counter) {
    return cat(isa::name_of(*finding.counter, program.target.family()), '(', finding.required, ')');
  }
  return finding.required > finding.actual
             ? counted(finding.required - finding.actual, "more wait state")
             : "a remedy";
}

std::string summary_of(const Program& program, const std::optional<Finding>& finding,
                       isa::Index at) {
  if (!finding) return "nothing";
  return cat(finding->rule, " (", wavesim::name_of(finding->severity), ", needs ",
             demand_of(program, *finding),
             finding->consumer == at ? "" : cat(" at ", place_of(program, finding->consumer)), ')');
}

std::string text_of(std::string_view stage, const Program& program,
                    const std::vector<MatchedFinding>& matches) {
  if (matches.empty()) return cat(stage, ": neither engine finds a hazard\n");
  const Counts counts = counts_of(matches);
  std::string text = cat(stage, ": ", counts.both, " found by both engines, ", counts.table_only,
                         " by the table only, ", counts.simulator_only, " by the simulator only\n");
  for (const MatchedFinding& one : matches) {
    const isa::Index at = one.any().consumer;
    text += cat("  ", place_of(program, at), ": ", program.places[at].text, '\n');
    text += cat("    table:     ", summary_of(program, one.table, at), '\n');
    text += cat("    simulator: ", summary_of(program, one.simulator, at), '\n');
  }
  return text;
}

std::string text_of(const Program& program, const std::vector<verify::Padding>& padding) {
  std::string text = padding.empty() ? "" : "padding:\n";
  for (const verify::Padding& one : padding) {
    text +=
        cat("  ", place_of(program, one.at), ": the table puts `", join(one.lines, "`, `"),
            "`; the simulator needs ", one.need ? demand_of(program, *one.need) : "nothing", '\n');
  }
  return text;
}

Json json_of(const Program& program, const std::optional<Finding>& finding) {
  return finding ? report::json_of(api::describe(program, *finding)) : Json();
}

Json json_of(const Program& program, const std::vector<MatchedFinding>& matches) {
  const Counts counts = counts_of(matches);
  Json json = {{"both", counts.both},
               {"table_only", counts.table_only},
               {"simulator_only", counts.simulator_only},
               {"hazards", Json::array()}};
  for (const MatchedFinding& one : matches) {
    json["hazards"].push_back({{"found_by", finder_of(one)},
                               {"table", json_of(program, one.table)},
                               {"simulator", json_of(program, one.simulator)}});
  }
  return json;
}

}  // namespace

void print_text(std::ostream& out, const api::ProgramVerification& result, bool colour) {
  const verify::CrossCheck& found = result.cross_check;
  out << printable(text_of("before fix", *result.program, found.before) +
                   text_of(*result.program, found.padding) +
                   text_of("after fix", found.padded.program(), found.after));
  const std::vector<api::Diagnostic>& unsafe = result.unsafe.diagnostics;
  print_findings(out, result.unsafe, colour);
  print_gaps(out, result.before, colour);

  if (!unsafe.empty()) {
    out << "unsafe: the simulator finds " << counted(unsafe.size(), "error")
        << " that the table leaves\n";
  } else {
    out << (result.before.complete() ? "no unsafe disagreement\n"
                                     : "incomplete: no unsafe disagreement in what was read\n");
  }
}

void print_json(std::ostream& out, const api::ProgramVerification& result) {
  const Program& program = *result.program;
  const verify::CrossCheck& found = result.cross_check;
  Json json = report_json(result.before);
  for (size_t i = 0; i < found.before.size(); ++i) {
    json["findings"][i]["found_by"] = finder_of(found.before[i]);
  }
  json["before"] = json_of(program, found.before);
  json["padding"] = Json::array();
  for (const verify::Padding& one : found.padding) {
    json["padding"].push_back({{"line", program.places[one.at].line},
                               {"inserted", one.lines},
                               {"simulator", json_of(program, one.need)}});
  }
  json["after"] = json_of(found.padded.program(), found.after);
  json["unsafe"] = result.unsafe.diagnostics.size();
  print_json(out, json);
}

}  // namespace wavesim::report
