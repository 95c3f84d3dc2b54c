#include "api/wavesim.h"

#include <algorithm>
#include <utility>

#include "api/check/check_program.h"
#include "api/fix.h"
#include "api/run.h"

namespace wavesim::api {
namespace {

Site site_of(const Location& location) { return {location.file, location.line, location.text}; }

Report report_of(const Verdict& verdict) {
  Report report;
  for (const Diagnostic& diagnostic : verdict.diagnostics) {
    const Finding& finding = diagnostic.finding;
    report.hazards.push_back({.rule = finding.rule,
                              .is_error = finding.severity == Severity::error,
                              .producer = site_of(diagnostic.producer.value_or(Location())),
                              .consumer = site_of(diagnostic.consumer),
                              .required = finding.required,
                              .actual = finding.actual,
                              .message = finding.message,
                              .remedy = finding.remedy});
  }
  for (const CoverageGap& gap : verdict.gaps)
    report.gaps.push_back({site_of(gap.site), gap.reason});
  return report;
}

void throw_unless_safe(const Report& report) {
  const auto refuse = [](const Site& site, const std::string& reason) {
    throw InputError(site.file, site.line, "padding cannot make this safe: " + reason);
  };
  for (const Gap& gap : report.gaps) refuse(gap.site, gap.reason);
  for (const Hazard& hazard : report.hazards) {
    if (hazard.is_error) refuse(hazard.consumer, hazard.message);
  }
}

}  // namespace

bool Report::is_safe() const {
  return gaps.empty() && std::ranges::none_of(hazards, &Hazard::is_error);
}

struct Program::Contents {
  assembly::Input input;
  hazards::Rulebook rulebook;

  static Contents of(const Source& source, const Options& options) {
    InputOptions reading{.wave_size = options.wave_size,
                         .include_dirs = options.include_dirs,
                         .llvm_bin = options.llvm_bin};
    if (!options.target.empty()) reading.target = options.target;
    if (options.is_function) reading.entry = Entry::function;
    assembly::Input input = load(source, reading);
    hazards::Rulebook rulebook(hazards::load_table(options.rules), input.program.target);
    return {std::move(input), std::move(rulebook)};
  }
};

Program::Program(Contents contents)
    : contents_(std::make_shared<const Contents>(std::move(contents))) {}

Program Program::from_text(std::string bytes, const Options& options, const std::string& name) {
  return Program(Contents::of({name, std::move(bytes)}, options));
}

Program Program::from_file(const std::string& path, const Options& options) {
  return Program(Contents::of({path}, options));
}

const std::string& Program::text() const {
  static const std::string no_text;
  return contents_->input.text ? *contents_->input.text : no_text;
}

Report Program::check() const {
  return report_of(
      check_program(contents_->input, contents_->rulebook, {.obey_ignore_comments = false}));
}

Program Program::fix() const {
  FixResult result = fix_program(contents_->input, contents_->rulebook, {});
  throw_unless_safe(report_of(result));
  return Program({std::move(result.after), contents_->rulebook});
}

Simulation Program::run() const {
  const RunResult result = run_program({contents_, &contents_->input}, {});
  return {report_of(result), result.summary.cycles};
}

}  // namespace wavesim::api
