#include "cli/input.h"

#include "isa/error.h"
#include "isa/syntax.h"
#include "isa/text.h"
#include "traces/load.h"

namespace wavesim::cli {
namespace {

void define_symbol(std::string_view definition, isa::Symbols& symbols) {
  const size_t equals = definition.find('=');
  const std::string_view name = isa::trim(definition.substr(0, equals));
  std::optional<int64_t> value;
  try {
    if (equals != std::string_view::npos)
      value = isa::evaluate(definition.substr(equals + 1), &symbols);
  } catch (const isa::InputError&) {
    value.reset();
  }
  if (name.empty() || !value) {
    throw isa::InputError(isa::cat("--defsym takes NAME=INTEGER, not '", definition, '\''));
  }
  symbols.insert_or_assign(std::string(name), *value);
}

}  // namespace

std::vector<Option> input_options() {
  return {
      {.name = "target",
       .value = "CHIP",
       .help = "The chip, as in gfx90a or gfx90a:xnack-, for a file that does not name one or has "
               "code for several",
       .alias = "mcpu"},
      {"wave-size", "32|64", "Lanes in a wave on gfx10 and later, for a file that does not say"},
      {"entry", "kernel|function",
       "How code is entered, where the file does not say; the default is kernel"},
      {.name = "include-dir",
       .value = "DIR",
       .help = "A folder to search for .include files",
       .letter = 'I',
       .repeats = true},
      {.name = "defsym",
       .value = "NAME=VALUE",
       .help = "Define an assembler symbol",
       .repeats = true},
      {.name = "kernel",
       .value = "NAME",
       .help = "Only the kernels of this name, with * and ? as wildcards; of a mangled C++ name, "
               "any part will do",
       .repeats = true},
      {"llvm-bin", "DIR",
       "The folder of llvm-mc and llvm-objdump, for macros, raw words and binaries"},
  };
}

traces::LoadOptions load_options(const Arguments& arguments) {
  traces::LoadOptions options{.include_dirs = arguments.all("include-dir"),
                              .kernels = arguments.all("kernel"),
                              .llvm_bin = arguments.text("llvm-bin")};
  if (arguments.has("target")) options.target = isa::parse_target(arguments.text("target"));
  options.wave_size = static_cast<int>(arguments.number("wave-size", 32, 64).value_or(0));
  if (arguments.has("entry")) {
    options.entry =
        arguments.text("entry") == "function" ? isa::Entry::function : isa::Entry::kernel;
  }
  for (const std::string& definition : arguments.all("defsym"))
    define_symbol(definition, options.symbols);
  return options;
}

traces::Input load_operand(const Arguments& arguments) {
  return traces::load_file(arguments.only_operand(), load_options(arguments));
}

}  // namespace wavesim::cli
