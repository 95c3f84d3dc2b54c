// wavesim opt
#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/input.h"
#include "cli/opt_report.h"
#include "cli/rewrite_output.h"
#include "hazards/checker.h"
#include "hazards/table.h"
#include "isa/text.h"
#include "opt/optimizer.h"
#include "sim/machine.h"
#include "traces/builds.h"
#include "traces/rewrite.h"

namespace wavesim::cli {
namespace {

constexpr std::string_view kDescription =
    R"(Applies a closed list of peephole rewrites, merges neighbouring loads and stores, pads again
and checks the result with both engines. A rewrite that would make its block slower is dropped.
Results stay bit-identical unless an option below allows otherwise.

The assembly goes to standard output and the report to standard error. With -o or --in-place
the report goes to standard output.

  wavesim opt kernel.s -o faster.s
  wavesim opt kernel.s --diff --explain
  wavesim opt kernel.s --passes merge,dead-code -o faster.s --format json)";

std::vector<Option> own_options() {
  return {
      {.name = "passes",
       .value = "NAMES",
       .help = "Only these, separated by commas: dead-code, constants, copies, modifiers, offsets, "
               "three-operand, contract, merge, encodings, or peephole for all but merge",
       .repeats = true},
      {"explain", "", "Say why each near miss was not rewritten"},
      {"contract", "", "Allow a multiply and an add to fuse, which rounds once"},
      {"no-signed-zeros", "", "Allow -0.0 to become +0.0, as an output scale makes it"},
      {"float-mode", "hip|graphics",
       "The mode of code with no kernel descriptor: IEEE with denormals, or neither"},
      {"plain-buffers", "",
       "Promise that no buffer is swizzled, scratch included, and that no typed access straddles "
       "the end of one"},
      {"werror", "", "Pad for all errors and warnings of the input, whatever that costs"},
      kRulesOption,
      kMachineOption,
      format_option("text|json"),
  };
}

opt::Options options_of(const Arguments& arguments, const traces::Input& input) {
  opt::Options options{.pad_all_warnings = arguments.has("werror"),
                       .contract = arguments.has("contract"),
                       .no_signed_zeros = arguments.has("no-signed-zeros"),
                       .plain_buffers = arguments.has("plain-buffers")};
  for (const std::string& list : arguments.all("passes")) {
    const std::vector<std::string_view> names = isa::split(list, ',');
    if (names.empty()) throw isa::InputError("--passes needs the name of a pass");
    options.passes.insert(options.passes.end(), names.begin(), names.end());
  }
  if (input.text) options.kernel_modes = opt::read_float_modes(*input.text);
  if (arguments.has("float-mode")) {
    options.other_mode = arguments.text("float-mode") == "hip" ? opt::kHipMode : opt::kGraphicsMode;
  }
  return options;
}

Status run(const Arguments& arguments, const Console& console) {
  const traces::Input before = traces::for_rewrite(load_for_rewrite(arguments));
  const isa::Target& target = before.program.target;
  const hazards::Table table = table_of(arguments);
  isa::Draft draft(before.program);
  opt::Report report =
      opt::optimize(draft, table, machine_of(arguments, target), options_of(arguments, before));
  if (!arguments.has("explain")) report.near_misses.clear();

  const traces::Input after = traces::as_assembled(traces::rewrite(before, draft));
  const std::vector<isa::Finding> findings =
      hazards::check(after.program, hazards::Rulebook(table, target));
  const OptOutcome outcome{before.program, after.program, report, findings};
  write_rewritten(before, after, arguments, console);

  const bool stdout_is_free = arguments.has("in-place") || arguments.text("output", "-") != "-";
  std::ostream& out = stdout_is_free ? console.out : console.err;
  if (arguments.text("format") == "json") {
    print_opt_json(out, outcome);
  } else {
    print_opt_text(out, outcome, stdout_is_free && console.colour);
  }
  report_builds(before, traces::find_builds(before).cause, console);
  return status_of(findings, report_gaps(after.program, console));
}

}  // namespace

Command opt_command() {
  return {.name = "opt",
          .operands = "FILE",
          .summary = "Optimize, then pad again",
          .description = kDescription,
          .options = all_of({input_options(), rewrite_options(), own_options()}),
          .run = run};
}

}  // namespace wavesim::cli
