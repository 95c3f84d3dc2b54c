#include "api/wavesim.h"

#include <algorithm>
#include <span>
#include <utility>

#include "api/repair.h"
#include "hazards/checker.h"
#include "hazards/table.h"
#include "sim/explorer.h"
#include "sim/timing/estimate.h"
#include "traces/load.h"

namespace wavesim::api {
namespace {

traces::LoadOptions load_options(const Options& options) {
  if (options.wave_size != 0 && options.wave_size != 32 && options.wave_size != 64) {
    throw isa::InputError("the wave size is 32 or 64");
  }
  traces::LoadOptions load{.wave_size = options.wave_size,
                           .include_dirs = options.include_dirs,
                           .llvm_bin = options.llvm_bin};
  if (!options.target.empty()) load.target = isa::parse_target(options.target);
  if (options.is_function) load.entry = isa::Entry::function;
  return load;
}

Site site_of(const isa::Program& program, isa::Index at) {
  if (at >= program.size()) return {};
  const isa::Place& place = program.places[at];
  return {program.file_of(at), place.line, std::string(place.text)};
}

Report report_of(const isa::Program& program, std::span<const isa::Finding> findings) {
  Report report;
  for (const isa::Finding& finding : findings) {
    report.hazards.push_back({.rule = finding.rule,
                              .is_error = finding.severity == isa::Severity::error,
                              .producer = site_of(program, finding.producer),
                              .consumer = site_of(program, finding.consumer),
                              .required = finding.required,
                              .actual = finding.actual,
                              .message = finding.message,
                              .remedy = finding.remedy});
  }
  for (const isa::Gap& gap : program.gaps) {
    report.gaps.push_back({site_of(program, gap.at), gap.reason});
  }
  return report;
}

void throw_unless_safe(const Report& report) {
  const auto refuse = [](const Site& site, const std::string& reason) {
    throw isa::InputError(site.file, site.line, "padding cannot make this safe: " + reason);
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
  traces::Input input;
  hazards::Rulebook rulebook;

  static Contents of(traces::Input input, const Options& options) {
    hazards::Rulebook rulebook(hazards::load_table(options.rules), input.program.target);
    return {std::move(input), std::move(rulebook)};
  }
};

Program::Program(Contents contents)
    : contents_(std::make_shared<const Contents>(std::move(contents))) {}

Program Program::from_text(std::string bytes, const Options& options, const std::string& name) {
  return Program(
      Contents::of(traces::load_text(std::move(bytes), name, load_options(options)), options));
}

Program Program::from_file(const std::string& path, const Options& options) {
  return Program(Contents::of(traces::load_file(path, load_options(options)), options));
}

const std::string& Program::text() const {
  static const std::string no_text;
  return contents_->input.text ? *contents_->input.text : no_text;
}

Report Program::check() const {
  const isa::Program& program = contents_->input.program;
  return report_of(program, hazards::check(program, contents_->rulebook));
}

Program Program::fix() const {
  Program fixed(
      {repair(contents_->input, contents_->rulebook, {}, false).result, contents_->rulebook});
  throw_unless_safe(fixed.check());
  return fixed;
}

Simulation Program::run() const {
  const isa::Program& program = contents_->input.program;
  const sim::Machine machine = sim::built_in_machine(program.target);
  const sim::Exploration exploration = sim::explore(program, machine);
  Report report = report_of(program, exploration.findings);
  if (const auto& gap = exploration.gap) {
    report.gaps.push_back({site_of(program, gap->at), gap->reason});
  }
  return {std::move(report), sim::timing::estimate_cycles(program, machine.figures)};
}

}  // namespace wavesim::api
