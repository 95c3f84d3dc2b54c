#include <limits>

#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/diagnostic.h"
#include "cli/finding_sarif.h"
#include "cli/input.h"
#include "cli/verify/reports.h"
#include "isa/error.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

constexpr int64_t kMaxPrograms = 100'000'000;

const std::vector<Option>& table_options() {
  static const std::vector<Option> options = {
      {"emit-probes", "DIR", "Write the program of each disagreement into this folder"},
      {"random", "N", "Also search N random programs for one that `fix` leaves unsafe"},
      {"seed", "S", "The seed of the first random program (default 1)"},
      {"llc", "", "Add what the installed llc inserts into each probe, as a third column"},
      {"mutate", "", "Spoil each row and figure in turn, and list those that change no cell"},
      {"dump-machine", "", "Only print the machine description, in the form that --machine reads"},
  };
  return options;
}

Engines engines_for(const Arguments& arguments, const isa::Target& target) {
  const hazards::Table table = table_of(arguments);
  return {target,
          arguments.text("rules", "default"),
          hazards::rules_for(table, target),
          hazards::Rulebook(table, target),
          machine_of(arguments, target),
          scope_of(arguments),
          arguments.text("machine")};
}

Status verify_file(const Arguments& arguments, const Console& console) {
  for (const Option& option : table_options()) {
    if (!arguments.has(option.name)) continue;
    throw isa::InputError(
        isa::cat("--", option.name, " is for a whole table: give --target and no file"));
  }
  const std::string format = arguments.text("format", "text");
  if (format == "html")
    throw isa::InputError("--format html is for a whole table: give --target and no file");

  const traces::Input input = load_operand(arguments);
  const isa::Program& program = input.program;
  const Engines engines = engines_for(arguments, program.target);
  sim::Explorer explorer(engines.machine);
  const verify::CrossCheck result =
      verify::cross_check(program, engines.rulebook, explorer, engines.scope);
  if (format == "text") print_text(console, program, result);
  if (format == "json") print_json(console.out, program, result);
  if (format == "sarif")
    print_sarif(console.out, arguments.only_operand(), result.padded.program(), result.unsafe(),
                selected_gaps(result.padded.program()));

  if (!result.unsafe().empty()) return Status::hazard;
  return result.gap || !selected_gaps(program).empty() ? Status::incomplete : Status::clean;
}

Status verify_table(const Arguments& arguments, const Console& console) {
  const traces::LoadOptions options = load_options(arguments);
  if (!options.target) {
    throw isa::InputError("give a FILE to verify one program, or --target to verify a whole table");
  }
  isa::Target target = *options.target;
  if (options.wave_size == 32 && !target.is_rdna()) {
    throw isa::InputError(isa::cat(target.name(), " has no wave32"));
  }
  if (options.wave_size != 0) target.wave_size = options.wave_size;
  const auto programs = arguments.number("random", 1, kMaxPrograms);
  const auto seed = arguments.number("seed", 0, std::numeric_limits<int64_t>::max());
  if (arguments.text("format") == "sarif") throw isa::InputError("--format sarif needs a FILE");
  if (seed && !programs) throw isa::InputError("--seed needs --random");

  const Engines engines = engines_for(arguments, target);
  if (arguments.has("dump-machine")) {
    console.out << sim::write_machine(engines.machine);
    return Status::clean;
  }

  verify::Matrix matrix(target, engines.rulebook, engines.machine, engines.scope);
  Audit audit{engines, matrix};
  if (arguments.has("llc")) audit.llc = verify::ask_llc(matrix, options);
  if (programs) {
    audit.random = verify::search_randomly(target, engines.rulebook, engines.machine, *programs,
                                           seed.value_or(1), engines.scope);
  }
  if (arguments.has("mutate")) {
    audit.table_mutants = verify::mutate_table(matrix, engines.rules);
    audit.machine_mutants = verify::mutate_machine(matrix, engines.machine);
  }
  if (arguments.has("emit-probes")) emit_probes(arguments.text("emit-probes"), audit);

  const std::string format = arguments.text("format", "text");
  if (format == "json") print_json(console.out, audit);
  if (format == "html") print_html(console.out, audit);
  if (format == "text") print_text(console.out, audit);
  const bool is_unsafe =
      matrix.count(verify::Verdict::unsafe) > 0 || (audit.random && audit.random->unsafe > 0);
  return is_unsafe ? Status::hazard : Status::clean;
}

Status run_verify(const Arguments& arguments, const Console& console) {
  return arguments.operands.empty() ? verify_table(arguments, console)
                                    : verify_file(arguments, console);
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .operands = "[FILE]",
      .summary = "Compare the hazard table with the simulator",
      .description =
          R"(With FILE, runs both engines on that program before and after `fix`, and lists where they
agree and what only one of them found. With --target alone, probes every kind of producer against
every kind of consumer, and calls each cell agree, unsafe or wasteful.

The status is 1 only where the table passes what the simulator faults. The simulator is set from
published wait states, so agreement shows consistency with a model, and measures no hardware.

Examples:
  wavesim verify kernel.s
  wavesim verify --target gfx950 --rules llvm --emit-probes probes
  wavesim verify --target gfx1100 --wave-size 64 --random 10000 --seed 7
  wavesim verify --target gfx942 --llc --format html > audit.html)",
      .options = all_of(
          {input_options(),
           {kRulesOption, kOnlyOption, kMachineOption, format_option("text|json|sarif|html")},
           table_options()}),
      .run = run_verify,
  };
}

}  // namespace wavesim::cli
