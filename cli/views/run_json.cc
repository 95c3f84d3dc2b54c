#include "cli/views/run_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/finding_json.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

Json stalls_json(const timing::Stalls& stalls, bool with_zeros) {
  Json json = Json::object();
  for (size_t i = 0; i < timing::kStallCount; ++i) {
    if (with_zeros || stalls[i] != 0) json[std::string(timing::kStallNames[i])] = stalls[i];
  }
  return json;
}

Json place_json(const isa::Program& program, isa::Index at) {
  Json json;
  json["line"] = program.places[at].line;
  if (program.places[at].address != isa::kNoAddress) json["address"] = program.places[at].address;
  json["text"] = program.places[at].text;
  return json;
}

Json waves_json(const Subject& subject, const Summary& summary) {
  Json waves = Json::array();
  for (size_t i = 0; i < summary.waves().size(); ++i) {
    const Summary::Wave& wave = summary.waves()[i];
    const Workload::Wave& placed = subject.workload.waves[i];
    Json& json = waves.emplace_back();
    json["name"] = placed.name;
    json["cycles"] = wave.cycles;
    json["stalls"] = stalls_json(wave.stalls, true);
    json["instructions"] = wave.instructions;
    json["start"] = wave.start;
    json["compute_unit"] = placed.batch;
    json["simd"] = placed.launch.simd;
    json["slot"] = placed.launch.slot;
    json["workgroup"] = placed.launch.workgroup;
    if (!subject.recording) continue;
    const Recording::Wave& recorded = subject.recording->waves[i];
    json["recorded"]["cycles"] = recorded.cycles;
    json["recorded"]["counter"] = recorded.counter;
    json["recorded"]["barrier"] = recorded.barrier;
  }
  return waves;
}

Json path_json(const isa::Program& program, const Itinerary& itinerary) {
  Json json;
  json["kernel"] = itinerary.routine->name;
  json["description"] = describe(program, itinerary);
  json["loops"] = json["branches"] = Json::array();
  for (const Itinerary::Loop& loop : itinerary.loops) {
    Json& entry = json["loops"].emplace_back();
    entry["label"] = name_of_place(program, loop.header);
    entry["trips"] = loop.trips;
  }
  for (const Itinerary::Branch& branch : itinerary.branches) {
    Json& entry = json["branches"].emplace_back();
    entry["line"] = program.places[branch.at].line;
    entry["label"] = name_of_place(program, program.code[branch.at].target);
    entry["taken"] = branch.taken;
  }
  return json;
}

Json line_json(const Subject& subject, const Listing::Line& line, isa::Index at) {
  const isa::Program& program = subject.program;
  Json json = place_json(program, at);
  json["index"] = at;
  json["hits"] = line.hits;
  json["cycles"] = line.cycles;
  json["stalls"] = stalls_json(line.stalls, false);
  if (subject.recording) json["recorded"] = subject.recording->cycles[at];
  if (line.awaited != isa::kNoIndex) {
    json["waits_for"] = place_json(program, line.awaited);
    json["waits_for"]["index"] = line.awaited;
  }
  const auto labels = std::ranges::equal_range(program.labels, at, {}, &isa::Label::at);
  if (!labels.empty()) json["label"] = labels.back().name;
  if (const uint32_t source = program.places[at].source; source != isa::kNoIndex) {
    json["source"] = isa::cat(program.sources[source].file, ':', program.sources[source].line);
  }
  return json;
}

void add_listing(Json& report, const Subject& subject, const Listing& listing) {
  Json lines = Json::array();
  for (isa::Index at = 0; at < subject.program.size(); ++at) {
    const Listing::Line& line = listing.lines()[at];
    if (line.hits != 0 ||
        !std::ranges::equal_range(subject.verdict.findings, at, {}, &isa::Finding::consumer)
             .empty()) {
      lines.push_back(line_json(subject, line, at));
    }
  }
  report["listing"] = std::move(lines);
  report["loops"] = Json::array();
  for (const Listing::Loop& loop : listing.loops()) {
    Json& json = report["loops"].emplace_back();
    json["label"] = name_of_place(subject.program, loop.header);
    json["index"] = loop.header;
    json["trips"] = loop.trips;
    json["cycles"] = loop.cycles;
    json["stalls"] = stalls_json(loop.stalls, false);
    if (subject.recording) json["recorded"] = loop.recorded;
  }
}

Json run_json(const Subject& subject, const Summary& summary, const Listing* listing) {
  Json report = report_json(subject.program, subject.verdict.findings);
  report["complete"] = subject.verdict.gaps.empty();
  report["gaps"] = Json::array();
  for (const isa::Gap& gap : subject.verdict.gaps)
    report["gaps"].push_back(json_of(subject.program, gap));

  const Summary::Wave total = summary.total();
  report["cycles"] = summary.cycles();
  report["executed"] = total.instructions;
  report["iterations"] = subject.iterations;
  report["stalls"] = stalls_json(total.stalls, true);
  const auto use = summary.unit_use();
  for (size_t i = 0; i < use.size(); ++i) {
    report["units"][std::string(timing::kUnitNames[i])] = std::round(1000 * use[i]) / 1000;
  }
  report["bottleneck"] = summary.bottleneck();
  report["calibrated"] = subject.figures.calibrated;
  report["notes"] = subject.notes;
  report["paths"] = Json::array();
  for (const Itinerary& itinerary : subject.itineraries)
    report["paths"].push_back(path_json(subject.program, itinerary));
  report["waves"] = waves_json(subject, summary);
  if (listing != nullptr) add_listing(report, subject, *listing);
  return report;
}

// Five numbers for each instruction, as the page's script reads them.
std::string history_text(const History& history) {
  std::string text = "[";
  for (const History::Wave& wave : history.waves()) {
    text += text.size() > 1 ? ",\n[" : "[";
    for (const History::Entry& entry : wave.entries) {
      text += isa::cat(&entry != wave.entries.data() ? "," : "", entry.at, ',', entry.stalled, ',',
                       entry.issuing, ',', static_cast<int>(entry.cause), ',',
                       static_cast<int>(entry.unit));
    }
    text += ']';
  }
  return text + ']';
}

}  // namespace

void print_run_json(std::ostream& out, const Subject& subject, const Summary& summary,
                    const Listing* listing) {
  print_json(out, run_json(subject, summary, listing));
}

std::string page_json(const Subject& subject, const Summary& summary, const Listing& listing,
                      const History& history) {
  Json report = run_json(subject, summary, &listing);
  report["file"] = subject.program.files.front();
  report["headline"] = summary.headline();
  report["whole_history"] = history.complete();
  for (const Workload::Batch& batch : subject.workload.batches)
    report["batches"].push_back(batch.name);
  for (size_t i = 0; i < subject.verdict.findings.size(); ++i) {
    const isa::Finding& finding = subject.verdict.findings[i];
    report["findings"][i]["index"] = finding.consumer;
    report["findings"][i]["message"] = finding.message;
  }
  return isa::cat(R"({"report":)", compact_text(report), R"(,"history":)", history_text(history),
                  '}');
}

std::string json_string(std::string_view text) { return compact_text(Json(text)); }

}  // namespace wavesim::cli
