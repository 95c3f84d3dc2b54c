#include "api/verify.h"

#include <utility>

#include "asm/program_builder.h"
#include "hazards/checker.h"
#include "sim/timing/timeline.h"

namespace wavesim::api {

using verify::Cell;

namespace {

std::string draw(const TableVerification& result, const wavesim::Program& program,
                 const Finding& way, bool is_hazard) {
  if (!result.model) result.model = std::make_unique<sim::Model>(result.machine);
  return sim::timing::draw_timeline(
      program, result.machine.parameters,
      sim::timing::timeline_along(program, *result.model, way, is_hazard));
}

}  // namespace

bool is_disputed(const Cell& cell) {
  return cell.verdict() != verify::Verdict::agree ||
         (cell.llc && cell.judge(*cell.llc) != verify::Verdict::agree);
}

Reproducer TableVerification::reproducer(const Cell& cell) const {
  const wavesim::Program& program =
      matrix->probe_builder().build(cell.probe, cell.reproducing_width());
  const isa::Index last = cell.probe.consumer_in(program);
  if (!explorer) explorer.emplace(machine);
  std::vector<Finding> findings = explorer->explore(program, {.scope = cell.probe.scope}).findings;
  const bool is_hazard = !findings.empty();
  if (findings.empty()) findings = hazards::check(program, rulebook, cell.probe.scope);
  if (findings.empty()) {
    findings.push_back({.kind = HazardKind::order, .producer = 0, .consumer = last});
  }
  return {verify::listing_of(program), draw(*this, program, findings.front(), is_hazard)};
}

Reproducer TableVerification::reproducer(const verify::Counterexample& example) const {
  const std::string listing = verify::listing_of(example.padded);
  // Read anew, so that padding has lines of its own.
  const wavesim::Program listed = assembly::assemble(listing, target);
  return {listing, draw(*this, listed, example.finding, true)};
}

Status TableVerification::status() const {
  const bool is_unsafe =
      matrix->count(verify::Verdict::unsafe) > 0 || (random && random->unsafe > 0);
  return is_unsafe ? Status::hazard : Status::clean;
}

Status ProgramVerification::status() const {
  if (!unsafe.diagnostics.empty()) return Status::hazard;
  return before.complete() ? Status::clean : Status::incomplete;
}

ProgramVerification verify_program(const Source& source, const VerifyOptions& options) {
  const auto input = std::make_shared<const assembly::Input>(load(source, options.input));
  const wavesim::Program& program = input->program;
  const hazards::Rulebook rulebook(hazards::load_table(options.rules), program.target);
  const sim::Machine machine = load_machine(options.machine, program.target);
  sim::Explorer explorer(machine);
  ProgramVerification result{{input, &program},
                             verify::cross_check(program, rulebook, explorer, options.scope)};

  const verify::CrossCheck& found = result.cross_check;
  result.before = verdict_of(program, {});
  for (const verify::MatchedFinding& one : found.before) {
    result.before.diagnostics.push_back(describe(program, one.any()));
  }
  if (found.gap) result.before.gaps.push_back(describe(program, *found.gap));
  result.unsafe = verdict_of(found.padded.program(), found.unsafe());
  return result;
}

std::unique_ptr<const TableVerification> verify_table(const VerifyOptions& options) {
  const isa::Target target = target_of(options.input);
  if (options.random) in_range("random", *options.random, 1, kMaxRandomPrograms);
  const hazards::Table table = hazards::load_table(options.rules);
  auto result = std::make_unique<TableVerification>(
      TableVerification{options, target, hazards::rules_for(table, target),
                        hazards::Rulebook(table, target), load_machine(options.machine, target)});
  const hazards::Rulebook& rulebook = result->rulebook;
  const sim::Machine& machine = result->machine;

  result->matrix = std::make_unique<verify::Matrix>(target, rulebook, machine, options.scope);
  if (options.llc) result->llc = verify::ask_llc(*result->matrix, load_options(options.input));
  if (options.random) {
    result->random = verify::search_randomly(target, rulebook, machine, *options.random,
                                             options.seed, options.scope);
  }
  if (options.mutate) {
    result->table_mutants = verify::mutate_table(*result->matrix, result->rules);
    result->machine_mutants = verify::mutate_machine(*result->matrix, machine);
  }
  return result;
}

}  // namespace wavesim::api
