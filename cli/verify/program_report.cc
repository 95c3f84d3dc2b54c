// The reports of `verify FILE`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/finding_json.h"
#include "cli/finding_text.h"
#include "cli/verify/reports.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

using isa::cat;
using verify::Sighting;

struct Tally {
  int both = 0;
  int table_only = 0;
  int simulator_only = 0;
};

Tally tally_of(const std::vector<Sighting>& sightings) {
  Tally tally;
  for (const Sighting& one : sightings) {
    ++(!one.simulator ? tally.table_only : !one.table ? tally.simulator_only : tally.both);
  }
  return tally;
}

std::string_view witness_of(const Sighting& sighting) {
  return !sighting.simulator ? "table" : !sighting.table ? "simulator" : "both";
}

std::string place_of(const isa::Program& program, isa::Index at) {
  const isa::Place& place = program.places[at];
  return cat(program.file_of(at), ':',
             place.line == 0 ? hex(place.address) : std::to_string(place.line));
}

std::string demand_of(const isa::Program& program, const isa::Finding& finding) {
  if (finding.counter) {
    return cat(isa::name_of(*finding.counter, program.target.family()), '(', finding.required, ')');
  }
  return finding.required > finding.actual
             ? isa::counted(finding.required - finding.actual, "more wait state")
             : "a remedy";
}

std::string summary_of(const isa::Program& program, const std::optional<isa::Finding>& finding,
                       isa::Index at) {
  if (!finding) return "nothing";
  return cat(finding->rule, " (", isa::name_of(finding->severity), ", needs ",
             demand_of(program, *finding),
             finding->consumer == at ? "" : cat(" at ", place_of(program, finding->consumer)), ')');
}

std::string text_of(std::string_view stage, const isa::Program& program,
                    const std::vector<Sighting>& sightings) {
  if (sightings.empty()) return cat(stage, ": neither engine finds a hazard\n");
  const Tally tally = tally_of(sightings);
  std::string text = cat(stage, ": ", tally.both, " found by both engines, ", tally.table_only,
                         " by the table only, ", tally.simulator_only, " by the simulator only\n");
  for (const Sighting& one : sightings) {
    const isa::Index at = one.any().consumer;
    text += cat("  ", place_of(program, at), ": ", program.places[at].text, '\n');
    text += cat("    table:     ", summary_of(program, one.table, at), '\n');
    text += cat("    simulator: ", summary_of(program, one.simulator, at), '\n');
  }
  return text;
}

std::string text_of(const isa::Program& program, const std::vector<verify::Padding>& padding) {
  std::string text = padding.empty() ? "" : "padding:\n";
  for (const verify::Padding& one : padding) {
    text +=
        cat("  ", place_of(program, one.at), ": the table puts `", isa::join(one.lines, "`, `"),
            "`; the simulator needs ", one.need ? demand_of(program, *one.need) : "nothing", '\n');
  }
  return text;
}

Json json_of(const isa::Program& program, const std::vector<Sighting>& sightings) {
  const Tally tally = tally_of(sightings);
  Json json = {{"both", tally.both},
               {"table_only", tally.table_only},
               {"simulator_only", tally.simulator_only},
               {"hazards", Json::array()}};
  for (const Sighting& one : sightings) {
    json["hazards"].push_back(
        {{"found_by", witness_of(one)},
         {"table", one.table ? cli::json_of(program, *one.table) : Json()},
         {"simulator", one.simulator ? cli::json_of(program, *one.simulator) : Json()}});
  }
  return json;
}

}  // namespace

void print_text(const Console& console, const isa::Program& program,
                const verify::CrossCheck& result) {
  const isa::Program& padded = result.padded.program();
  console.out << printable(text_of("before fix", program, result.before) +
                           text_of(program, result.padding) +
                           text_of("after fix", padded, result.after));
  const std::vector<isa::Finding> unsafe = result.unsafe();
  for (const isa::Finding& finding : unsafe)
    print_finding(console.out, padded, finding, console.colour);

  std::vector<isa::Gap> gaps = selected_gaps(program);
  if (result.gap) gaps.push_back(*result.gap);
  for (const isa::Gap& gap : gaps) print_gap(console.out, program, gap, console.colour);

  if (!unsafe.empty()) {
    console.out << "unsafe: the simulator finds " << isa::counted(unsafe.size(), "error")
                << " that the table leaves\n";
  } else {
    console.out << (gaps.empty() ? "no unsafe disagreement\n"
                                 : "incomplete: no unsafe disagreement in what was read\n");
  }
}

void print_json(std::ostream& out, const isa::Program& program, const verify::CrossCheck& result) {
  std::vector<isa::Finding> findings;
  findings.reserve(result.before.size());
  for (const Sighting& one : result.before) findings.push_back(one.any());
  Json report = report_json(program, findings);
  for (size_t i = 0; i < findings.size(); ++i) {
    report["findings"][i]["found_by"] = witness_of(result.before[i]);
  }
  if (result.gap) {
    report["complete"] = false;
    report["gaps"].push_back(json_of(program, *result.gap));
  }
  report["before"] = json_of(program, result.before);
  report["padding"] = Json::array();
  for (const verify::Padding& one : result.padding) {
    report["padding"].push_back({{"line", program.places[one.at].line},
                                 {"inserted", one.lines},
                                 {"simulator", one.need ? json_of(program, *one.need) : Json()}});
  }
  report["after"] = json_of(result.padded.program(), result.after);
  report["unsafe"] = result.unsafe().size();
  print_json(out, report);
}

}  // namespace wavesim::cli
