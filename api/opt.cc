#include "api/opt.h"

#include <utility>

#include "api/check/check_program.h"
#include "api/races.h"
#include "asm/rewrite/builds.h"
#include "asm/rewrite/rewrite.h"
#include "hazards/inserter.h"
#include "hazards/table.h"
#include "opt/optimizer.h"
#include "sim/machines/machine.h"
#include "support/read_log.h"

namespace wavesim::api {
namespace {

opt::Options pass_options(const OptOptions& options, const assembly::Input& input) {
  opt::Options passes{.pad_all_warnings = options.werror,
                      .contract = options.contract,
                      .no_signed_zeros = options.no_signed_zeros,
                      .plain_buffers = options.plain_buffers};
  passes.passes = options.passes;
  if (input.text) passes.kernel_modes = opt::read_float_modes(*input.text);
  if (options.float_mode) {
    passes.other_mode = options.float_mode == FloatMode::hip ? opt::kHipMode : opt::kGraphicsMode;
  }
  return passes;
}

}  // namespace

OptResult optimize(const Source& source, const OptOptions& options) {
  const ReadLog inputs;
  OptResult result;
  result.before = assembly::for_rewrite(load_for_rewrite(source, options.input, options.rewrite));
  const isa::Target& target = result.before.program.target;
  const hazards::Table table = hazards::load_table(options.rules);
  EditList edit_list(result.before.program);
  result.report = opt::optimize(edit_list, table, load_machine(options.machine, target),
                                pass_options(options, result.before));
  if (!options.explain) result.report.near_misses.clear();

  const hazards::Rulebook rulebook(table, target);
  result.after = assembly::for_rewrite(assembly::rewrite(result.before, edit_list));
  EditList cures(result.after.program);
  hazards::add_waits(
      cures, rulebook,
      waits_against_races(result.after, {}, options.werror ? Severity::warning : Severity::error));
  if (const std::vector<Edit> edits = cures.edits(); !edits.empty()) {
    result.report.padding += std::ssize(edits);
    result.after = assembly::rewrite(result.after, cures);
  }
  result.after = assembly::as_assembled(result.after);
  result.builds = assembly::find_builds(result.before).cause;
  static_cast<Verdict&>(result) = check_program(result.after, rulebook, {});
  write_rewrite(source, options.rewrite, result);
  return result;
}

}  // namespace wavesim::api
