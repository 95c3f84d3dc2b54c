#include <nlohmann/json.hpp>

#include "cli/check/json_list.h"
#include "cli/check/report.h"
#include "cli/finding_text.h"

namespace wavesim::cli::check {
namespace {

Json counts_json(const SeverityCounts& counts) {
  Json json;
  json["errors"] = counts[isa::Severity::error];
  json["warnings"] = counts[isa::Severity::warning];
  json["notes"] = counts[isa::Severity::note];
  return json;
}

Json summary_json(const Summary& summary) {
  Json json = counts_json(summary.findings);
  json["silenced"] = summary.silenced;
  json["in_baseline"] = summary.known;
  json["programs"] = summary.programs;
  json["kernels"] = summary.kernels.total;
  json["kernels_read_whole"] = summary.kernels.whole;
  json["functions"] = summary.functions.total;
  json["functions_read_whole"] = summary.functions.whole;
  json["rules"] = Json::object();
  for (const auto& [rule, counts] : summary.by_rule) json["rules"][rule] = counts_json(counts);
  return json;
}

Json refusal_json(const Verdict& verdict) {
  Json json;
  json["file"] = verdict.path;
  json["reason"] = verdict.reason;
  return json;
}

class JsonReport : public Report {
 public:
  explicit JsonReport(std::ostream& out) : out_(out) {}

  void add(const Verdict& verdict) override {
    if (verdict.state == Verdict::State::failed) failures_.add(refusal_json(verdict));
    if (verdict.state == Verdict::State::skipped) skipped_.add(refusal_json(verdict));
    for (const Diagnostic& diagnostic : verdict.diagnostics) findings_.add(json_of(diagnostic));
    for (const Unread& gap : verdict.gaps) gaps_.add(json_of(gap));
  }

  void finish(const Summary& summary) override {
    out_ << "{\"schema\": " << kReportSchema << ", \"instructions\": " << summary.instructions
         << ", \"complete\": " << (summary.complete() ? "true" : "false")
         << ",\n \"findings\": " << findings_ << ",\n \"gaps\": " << gaps_
         << ",\n \"failures\": " << failures_ << ",\n \"skipped\": " << skipped_
         << ",\n \"summary\": " << compact_text(summary_json(summary)) << "}\n";
  }

 private:
  std::ostream& out_;
  JsonList findings_;
  JsonList gaps_;
  JsonList failures_;
  JsonList skipped_;
};

class KernelList : public Report {
 public:
  KernelList(std::ostream& out, bool as_json) : out_(out), as_json_(as_json) {}

  void add(const Verdict& verdict) override {
    for (const std::string& name : verdict.kernel_names) {
      if (as_json_) {
        Json json;
        json["file"] = verdict.path;
        json["target"] = verdict.target;
        json["name"] = name;
        kernels_.add(json);
      } else {
        out_ << printable(verdict.path) << '\t' << verdict.target << '\t' << printable(name)
             << '\n';
      }
    }
  }

  void finish(const Summary& /*summary*/) override {
    if (as_json_)
      out_ << "{\"schema\": " << kReportSchema << ", \"kernels\": " << kernels_ << "}\n";
  }

 private:
  std::ostream& out_;
  bool as_json_;
  JsonList kernels_;
};

}  // namespace

std::unique_ptr<Report> json_report(std::ostream& out) { return std::make_unique<JsonReport>(out); }

std::unique_ptr<Report> kernel_list(std::ostream& out, bool as_json) {
  return std::make_unique<KernelList>(out, as_json);
}

}  // namespace wavesim::cli::check
