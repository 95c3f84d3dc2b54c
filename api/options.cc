#include "api/options.h"

#include "asm/load.h"
#include "isa/syntax.h"
#include "support/error.h"
#include "support/text.h"

namespace wavesim::api {
namespace {

void define_symbol(std::string_view definition, isa::Symbols& symbols) {
  const size_t equals = definition.find('=');
  const std::string_view name = trim(definition.substr(0, equals));
  std::optional<int64_t> value;
  try {
    if (equals != std::string_view::npos)
      value = isa::evaluate(definition.substr(equals + 1), &symbols);
  } catch (const InputError&) {
    value.reset();
  }
  if (name.empty() || !value) {
    throw InputError(cat("--defsym takes NAME=INTEGER, not '", definition, '\''));
  }
  symbols.insert_or_assign(std::string(name), *value);
}

}  // namespace

assembly::LoadOptions load_options(const InputOptions& options) {
  if (options.wave_size != 0 && options.wave_size != 32 && options.wave_size != 64) {
    throw InputError("the wave size is 32 or 64");
  }
  assembly::LoadOptions load{.wave_size = options.wave_size,
                             .entry = options.entry,
                             .include_dirs = options.include_dirs,
                             .kernels = options.kernels,
                             .llvm_bin = options.llvm_bin};
  if (options.target) load.target = isa::parse_target(*options.target);
  for (const std::string& definition : options.defsyms) define_symbol(definition, load.symbols);
  return load;
}

assembly::Input load(const Source& source, const InputOptions& options) {
  return source.bytes ? assembly::load_text(*source.bytes, source.path, load_options(options))
                      : assembly::load_file(source.path, load_options(options));
}

isa::Target target_of(const InputOptions& options) {
  std::optional<isa::Target> target = load_options(options).target;
  if (!target) throw InputError("--target is needed where there is no file");
  if (options.wave_size == 32 && !target->is_rdna()) {
    throw InputError(cat(target->name(), " has no wave32"));
  }
  if (options.wave_size != 0) target->wave_size = options.wave_size;
  return *target;
}

void refuse_number(std::string_view option, std::string_view given, int64_t least, int64_t most) {
  throw InputError(
      cat("--", option, " takes a whole number from ", least, " to ", most, ", not '", given, "'"));
}

int64_t in_range(std::string_view option, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) refuse_number(option, std::to_string(value), least, most);
  return value;
}

}  // namespace wavesim::api
