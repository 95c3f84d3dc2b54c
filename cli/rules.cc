// wavesim rules: prints a table, explains one rule, or shows where two tables part.
#include <algorithm>

#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/rules_text.h"
#include "cli/suggest.h"
#include "hazards/catalogue.h"
#include "hazards/table.h"
#include "isa/error.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

using hazards::Rule;
using hazards::Table;

Table narrowed(Table table, const Arguments& arguments) {
  if (arguments.has("target")) {
    table = excerpt_for(std::move(table), isa::parse_target(arguments.text("target")));
  }
  const isa::Scope scope = scope_of(arguments);
  std::erase_if(table.rules, [&](const Rule& rule) {
    return !(rule.is_counter_rule ? scope.counters : scope.spacing);
  });
  return table;
}

// The rows of `table` that `other` lacks for some of their targets.
Table difference(Table table, const Table& other) {
  std::erase_if(table.rules, [&](const Rule& rule) {
    isa::ChipSet uncovered = isa::parse_chip_set(rule.targets);
    for (const Rule& twin : other.rules) {
      if (twin.body == rule.body && twin.severity == rule.severity)
        uncovered &= ~isa::parse_chip_set(twin.targets);
    }
    return uncovered == 0;
  });
  return table;
}

void print_difference(const Arguments& arguments, std::ostream& out) {
  if (arguments.operands.size() != 2) {
    throw isa::InputError("--diff compares two tables, as in `wavesim rules --diff llvm aco`");
  }
  const Table first = narrowed(hazards::load_table(arguments.operands[0]), arguments);
  const Table second = narrowed(hazards::load_table(arguments.operands[1]), arguments);
  if (arguments.text("format") == "json") {
    out << "{\"schema\": 1,\n\"only_first\": " << to_json(difference(first, second))
        << ", \"only_second\": " << to_json(difference(second, first)) << "}\n";
  } else {
    print_differing_rows(out, difference(first, second), difference(second, first));
  }
}

[[noreturn]] void refuse_unknown_rule(const std::string& id) {
  std::vector<std::string> ids;
  for (const hazards::Hazard& hazard : hazards::catalogue().hazards) ids.emplace_back(hazard.id);
  if (std::ranges::find(ids, id) != ids.end())
    throw isa::InputError(isa::cat("this table has no row of rule '", id, "' for the target"));
  const std::string hint = suggestion(id, ids);
  throw isa::InputError(
      isa::cat("no rule '", id, '\'',
               hint.empty() ? "; ids that `run` prints name rows of `run --dump-machine`" : hint));
}

Status run_rules(const Arguments& arguments, const Console& console) {
  if (arguments.has("diff")) {
    print_difference(arguments, console.out);
    return Status::clean;
  }
  Table table = narrowed(table_of(arguments), arguments);
  const hazards::Hazard* hazard = nullptr;
  if (!arguments.operands.empty()) {
    const std::string& id = arguments.only_operand();
    std::erase_if(table.rules, [&](const Rule& rule) { return rule.id != id; });
    const bool is_builtin = hazards::builtin_table(arguments.text("rules", "default")).has_value();
    if (is_builtin) hazard = hazards::catalogue().find(id);
    if (hazard == nullptr && table.rules.empty()) refuse_unknown_rule(id);
  }

  if (arguments.text("format") == "json") {
    console.out << to_json(table);
  } else if (arguments.text("format") == "markdown") {
    print_reference(console.out);
  } else if (hazard != nullptr) {
    print_explanation(console.out, *hazard);
  } else {
    print_table(console.out, table);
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
