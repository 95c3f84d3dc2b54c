// wavesim rules: prints a table, explains one rule, or shows where two tables part.
#include "api/rules.h"

#include "cli/common_options.h"
#include "report/rules.h"
#include "support/error.h"

namespace wavesim::cli {
namespace {

template <typename Result>
void print(const Result& result, const Arguments& arguments, std::ostream& out) {
  if (arguments.text("format") == "json") {
    report::print_json(out, result);
  } else {
    report::print_text(out, result);
  }
}

Status run_rules(const Arguments& arguments, const Console& console) {
  const std::vector<std::string>& operands = arguments.operands;
  api::RulesOptions options{.rules = arguments.text("rules", "default"),
                            .filter = {arguments.value("target"), scope_of(arguments)}};
  if (arguments.has("diff")) {
    if (operands.size() != 2) {
      throw InputError("--diff compares two tables, as in `wavesim rules --diff llvm aco`");
    }
    print(api::compare_rules(operands[0], operands[1], options.filter), arguments, console.out);
    return Status::clean;
  }
  if (!operands.empty()) options.id = arguments.only_operand();
  const api::RulesResult result = api::list_rules(options);
  if (arguments.text("format") == "markdown") {
    report::print_reference(console.out, api::explain_all_rules());
  } else {
    print(result, arguments, console.out);
  }
  return Status::clean;
}

}  // namespace

Command rules_command() {
  return {.name = "rules",
          .operands = "[ID]",
          .summary = "Print a hazard table, or explain one rule",
          .description =
              "With an ID, shows what each source asks, and an example with its fix. As JSON, the\n"
              "table is a file that --rules reads back. As Markdown, it is the reference of all\n"
              "built-in rules.\n"
              "\n"
              "  wavesim rules --target gfx942\n"
              "  wavesim rules mfma-result-valu\n"
              "  wavesim rules --rules llvm --format json > mine.json\n"
              "  wavesim rules --diff llvm aco --target gfx900",
          .options = {{.name = "target",
                       .value = "CHIP",
                       .help = "Only the rows for this chip",
                       .alias = "mcpu"},
                      kRulesOption,
                      kOnlyOption,
                      {"diff", "", "Take two tables in place of an ID, and show where they part"},
                      format_option("text|json|markdown")},
          .run = run_rules};
}

}  // namespace wavesim::cli
