// The JSON report of `verify --target`, and the page that is built around a shorter form of it.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/finding_json.h"
#include "cli/html.h"
#include "cli/verify/reports.h"
#include "isa/selector.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

using verify::Cell;
using verify::Verdict;

constexpr std::string_view kPage =
#include "cli/verify/page.inc"
    ;

// JSON has no infinity, and readers will want to compare.
constexpr int kNeverInJson = 999;

int json_width(int width) { return width == verify::kNever ? kNeverInJson : width; }

Json json_of(const Audit& audit, const Cell& cell) {
  Json json = {{"producer", cell.producer != nullptr ? cell.producer->name : ""},
               {"consumer", cell.consumer->name},
               {"relation", name_of(cell.relation)}};
  if (cell.relation != verify::Relation::none) {
    json["producer_role"] = isa::name_of(cell.producer_role);
    json["consumer_role"] = isa::name_of(cell.consumer_role);
  }
  if (!cell.setting.empty()) json["setting"] = cell.setting;
  if (!cell.probe.scope.spacing) json["only"] = "counters";
  json["gap"] = cell.probe.gap->name;
  json["table"] = json_width(cell.table.without_findings);
  if (cell.table.without_errors != cell.table.without_findings) {
    json["table_errors"] = json_width(cell.table.without_errors);
  }
  json["simulator"] = json_width(cell.simulator.without_errors);
  json["strictest"] = json_width(cell.simulator.without_findings);
  if (cell.llc) json["llc"] = json_width(*cell.llc);
  json["verdict"] = name_of(cell.verdict());
  json["basis"] = cell.calibrated ? "calibrated" : "predicted";
  if (!cell.table.rules.empty()) json["table_rules"] = cell.table.rules;
  if (!cell.simulator.rules.empty()) json["simulator_rules"] = cell.simulator.rules;
  if (Audit::is_disputed(cell)) {
    Exhibit exhibit = audit.exhibit(cell);
    json["program"] = std::move(exhibit.program);
    json["timeline"] = std::move(exhibit.timeline);
  }
  return json;
}

Json json_of(const std::vector<verify::Mutant>& mutants) {
  Json json = Json::array();
  for (const verify::Mutant& mutant : mutants) {
    json.push_back({{"row", mutant.row},
                    {"change", mutant.change},
                    {"noticed", mutant.fate == verify::Fate::noticed},
                    {"fate", name_of(mutant.fate)},
                    {"hidden_by", mutant.hidden_by}});
    if (!mutant.reason.empty()) json.back()["reason"] = mutant.reason;
  }
  return json;
}

Json json_of(const Audit& audit, const verify::RandomSearch& search) {
  Json json = {{"programs", search.programs},
               {"padded", search.padded},
               {"unsafe", search.unsafe},
               {"counterexamples", Json::array()}};
  for (const verify::Counterexample& example : search.counterexamples) {
    json["counterexamples"].push_back({{"seed", example.seed},
                                       {"program", verify::listing_of(example.padded)},
                                       {"finding", cli::json_of(example.padded, example.finding)},
                                       {"timeline", audit.timeline(example)}});
  }
  return json;
}

// All but the cells themselves.
Json summary_of(const Audit& audit) {
  const verify::Matrix& matrix = audit.matrix;
  Json json = {{"schema", kReportSchema},
               {"target", matrix.target().name()},
               {"wave_size", matrix.target().wave_size},
               {"rules", audit.engines.table_name},
               {"instructions", 0},
               {"complete", true},
               {"findings", Json::array()},
               {"cells",
                {{"agree", matrix.count(Verdict::agree)},
                 {"unsafe", matrix.count(Verdict::unsafe)},
                 {"wasteful", matrix.count(Verdict::wasteful)}}}};
  if (audit.llc) {
    json["llc"] = {{"version", audit.llc->version},
                   {"asked", audit.llc->asked},
                   {"unsafe", audit.llc->unsafe},
                   {"wasteful", audit.llc->wasteful}};
  }
  if (audit.random) json["random"] = json_of(audit, *audit.random);
  if (!audit.machine_mutants.empty()) {
    json["mutants"] = {{"table", json_of(audit.table_mutants)},
                       {"machine", json_of(audit.machine_mutants)}};
  }
  return json;
}

// The page has tens of thousands of cells, so it names each text by its place in one list.
class Texts {
 public:
  int operator()(const std::string& text) {
    const auto [entry, is_new] = places_.try_emplace(text, list_.size());
    if (is_new) list_.push_back(text);
    return entry->second;
  }
  const std::vector<std::string>& list() const { return list_; }

 private:
  std::map<std::string, int> places_;
  std::vector<std::string> list_;
};

std::string sources_of(const std::vector<hazards::Rule>& rules, const std::string& id) {
  const auto rule = std::ranges::find(rules, id, &hazards::Rule::id);
  return rule == rules.end() ? ""
                             : isa::cat(rule->summary, " (", isa::join(rule->sources, "; "), ')');
}

std::string sources_of(const Audit& audit, const Cell& cell) {
  std::string text;
  for (const std::string& rule : cell.table.rules) {
    text += isa::cat("Table, ", rule, ": ", sources_of(audit.engines.rules, rule), '\n');
  }
  for (const std::string& rule : cell.simulator.rules) {
    text += isa::cat("Simulator, ", sim::sources_of(audit.engines.machine, rule), '\n');
  }
  return text;
}

// In the order in which the page's script reads them.
Json page_row_of(const Audit& audit, const Cell& cell, Texts& texts) {
  const verify::Prototype* first = audit.matrix.prototypes().data();
  std::vector<int> lines;
  for (const verify::Line* line : audit.matrix.bench().lay_out(cell.probe, cell.telling_width())) {
    lines.push_back(texts(line->text));
  }
  // In a setting, the distance may be due to the setting's own instructions.
  const bool is_plain_distance = cell.probe.gap->steps.empty() && cell.setting.empty();
  return {(cell.producer != nullptr ? cell.producer : cell.consumer) - first,
          cell.consumer - first,
          static_cast<int>(cell.verdict()),
          is_plain_distance ? json_width(cell.simulator.without_findings) : 0,
          texts(title_of(cell)),
          texts(isa::cat(demands_of(cell), cell.calibrated ? "; calibrated" : "; predicted")),
          texts(sources_of(audit, cell)),
          texts(Audit::is_disputed(cell) ? audit.exhibit(cell).timeline : ""),
          lines,
          cell.llc && cell.judge(*cell.llc) == verify::Verdict::unsafe};
}

}  // namespace

// A cell takes one line, which keeps the report small and fit for grep and diff.
void print_json(std::ostream& out, const Audit& audit) {
  std::string summary = compact_text(summary_of(audit));
  summary.pop_back();
  out << summary << ",\"matrix\":[";
  const char* separator = "\n";
  for (const Cell& cell : audit.matrix.cells()) {
    out << std::exchange(separator, ",\n") << compact_text(json_of(audit, cell));
  }
  out << "\n]}\n";
}

void print_html(std::ostream& out, const Audit& audit) {
  Json data = summary_of(audit);
  for (const verify::Prototype& prototype : audit.matrix.prototypes()) {
    data["kinds"].push_back(prototype.name);
  }
  Texts texts;
  Json rows = Json::array();
  for (const Cell& cell : audit.matrix.cells()) {
    if (!cell.is_idle() || Audit::is_disputed(cell))
      rows.push_back(page_row_of(audit, cell, texts));
  }
  data["rows"] = std::move(rows);
  data["texts"] = texts.list();
  data["never"] = kNeverInJson;

  constexpr std::string_view kMark = "@DATA@";
  const size_t mark = kPage.find(kMark);
  out << kPage.substr(0, mark) << escape_script_json(compact_text(data))
      << kPage.substr(mark + kMark.size());
}

}  // namespace wavesim::cli
