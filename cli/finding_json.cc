#include "cli/finding_json.h"

#include <nlohmann/json.hpp>

namespace wavesim::cli {
namespace {

Json position_json(const std::string& file, uint32_t line) {
  Json json;
  json["file"] = file;
  json["line"] = line;
  return json;
}

Json site_json(const Site& site) {
  Json json = position_json(site.file, site.line);
  if (site.line != 0) json["column"] = site.column;
  if (site.address != isa::kNoAddress) json["address"] = site.address;
  json["text"] = site.text;
  if (site.inline_asm) json["inline_asm"] = true;
  if (site.source) {
    json["source"] = position_json(site.source->file, site.source->line);
    json["source"]["column"] = site.source->column;
  }
  for (const MacroCall& call : site.macros) {
    json["macros"].emplace_back(position_json(call.file, call.line))["name"] = call.macro;
  }
  return json;
}

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Json json_of(const Diagnostic& diagnostic) {
  const isa::Finding& finding = diagnostic.finding;
  Json json;
  json["rule"] = finding.rule;
  json["kind"] = name_of(finding.kind);
  json["severity"] = name_of(finding.severity);
  json["register"] = finding.registers.empty() ? "" : name_of(finding.registers);
  json["file"] = diagnostic.consumer.file;
  json["kernel"] = diagnostic.consumer.kernel;
  json["target"] = diagnostic.target;
  json["producer"] = diagnostic.producer ? site_json(*diagnostic.producer) : Json();
  json["consumer"] = site_json(diagnostic.consumer);
  json["required"] = finding.required;
  json["actual"] = finding.actual;
  if (finding.counter) json["counter"] = diagnostic.counter;
  if (diagnostic.short_wait) json["wait"] = site_json(*diagnostic.short_wait);
  json["path"] = Json::array();
  for (const Site& step : diagnostic.path) json["path"].push_back(site_json(step));
  json["message"] = finding.message;
  if (!finding.detail.empty()) json["detail"] = finding.detail;
  if (!finding.remedy.empty()) json["fix"] = finding.remedy;
  if (diagnostic.cycles_saved) json["cycles_saved"] = *diagnostic.cycles_saved;
  return json;
}

Json json_of(const Unread& unread) {
  Json json = site_json(unread.site);
  json["kernel"] = unread.site.kernel;
  json["reason"] = unread.reason;
  return json;
}

Json json_of(const isa::Program& program, const isa::Finding& finding) {
  return json_of(describe(program, finding));
}

Json json_of(const isa::Program& program, const isa::Gap& gap) {
  return json_of(describe(program, gap));
}

Json report_json(const isa::Program& program, std::span<const isa::Finding> findings) {
  const std::vector<isa::Gap> gaps = selected_gaps(program);
  Json json;
  json["schema"] = kReportSchema;
  json["target"] = program.target.name();
  json["instructions"] = selected_instructions(program);
  json["complete"] = gaps.empty();
  json["findings"] = Json::array();
  for (const isa::Finding& finding : findings) {
    json["findings"].push_back(json_of(program, finding));
  }
  json["gaps"] = Json::array();
  for (const isa::Gap& gap : gaps) json["gaps"].push_back(json_of(program, gap));
  return json;
}

std::string compact_text(const Json& json) { return text_of(json, -1); }

void print_json(std::ostream& out, const Json& json) { out << text_of(json, 2) << '\n'; }

std::string valid_utf8(std::string_view text) {
  return Json::parse(compact_text(text)).get<std::string>();
}

}  // namespace wavesim::cli
