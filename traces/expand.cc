#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "isa/text.h"
#include "traces/assembler.h"
#include "traces/code_object.h"
#include "traces/directives.h"
#include "traces/labelling.h"
#include "traces/lines.h"
#include "traces/listing_lines.h"
#include "traces/load.h"
#include "traces/rewrite.h"
#include "traces/text_editor.h"
#include "traces/text_reader.h"
#include "traces/tool.h"

namespace wavesim::traces {
namespace {

using isa::Index;

// Flat assembly keeps its own text, directives and all.
std::string with_labels(const Input& flat) {
  const Labelling labelling = label(flat, false);
  TextEditor editor(flat);
  for (const auto& [at, name] : labelling.bases) editor.add_label_after(at, name);
  for (const auto& [at, name] : labelling.labels) editor.add_label(at, name);
  for (const auto& [at, text] : labelling.texts) editor.apply({isa::Edit::Kind::replace, at, text});
  return std::move(editor).result();
}

std::string as_symbol(std::string_view name) {
  std::string_view rest = name;
  take_word(rest);
  return rest.empty() ? std::string(name) : isa::cat('"', name, '"');
}

std::string heading_of(const isa::Routine& routine, std::set<std::string>& taken) {
  std::string name = routine.name.empty() ? "kernel" : routine.name;
  if (!taken.insert(name).second) name += isa::cat('_', routine.first);
  name = as_symbol(name);
  const bool is_kernel = routine.entry == isa::Entry::kernel;
  return isa::cat(is_kernel ? isa::cat("\n\t.globl ", name, "\n\t.p2align 8") : "", "\n\t.type ",
                  name, ",@function\n", name, ":\n");
}

// A listing is written afresh, since no assembler takes it.
std::string as_assembly(const Input& input) {
  const isa::Program& program = input.program;
  const Labelling labelling = label(input, true);
  std::string text;
  const auto write_label = [&](const std::map<Index, std::string>& labels, Index at) {
    if (const auto found = labels.find(at); found != labels.end()) text += found->second + ":\n";
  };
  std::set<std::string> taken;
  for (const isa::Routine& routine : program.routines) {
    text += heading_of(routine, taken);
    for (Index at = routine.first; at < routine.end; ++at) {
      write_label(labelling.labels, at);
      const auto changed = labelling.texts.find(at);
      text += isa::cat(
          '\t', changed == labelling.texts.end() ? program.places[at].text : changed->second, '\n');
      write_label(labelling.bases, at);
    }
  }
  write_label(labelling.labels, program.size());
  return text;
}

// The disassembler counts VCC, the XNACK mask and flat scratch as ordinary SGPRs, which can make
// more than an assembler allows. Left to its defaults, the assembler reserves all three itself.
std::string descriptor_line(std::string_view line) {
  constexpr int64_t kReservedSgprs = 6;
  constexpr int64_t kMostSgprs = 102;
  std::string_view value = line;
  const std::string_view field = take_word(value);
  if (field.starts_with(".amdhsa_reserve_")) return "";
  if (field != ".amdhsa_next_free_sgpr") return isa::cat('\t', line, '\n');
  const int64_t own = integer_argument(value, 0).value_or(0) - kReservedSgprs;
  return isa::cat('\t', field, ' ', std::clamp<int64_t>(own, 0, kMostSgprs), '\n');
}

// The kernel descriptors and the metadata, without which the result could not be launched.
std::string launch_data(const Input& input) {
  const CodeObject object(*input.object);
  std::vector<std::string> descriptors;
  for (const CodeObject::Kernel& kernel : object.kernels()) {
    if (kernel.wave_size != 0) descriptors.push_back(isa::cat(kernel.name, ".kd"));
  }
  if (descriptors.empty()) return "";
  const Tools tools(input.name(), input.options);

  std::string text = "\n\t.rodata\n";
  bool is_copying = false;
  std::string listing;
  // Other data must not be taken for code, and a command line may be only so long.
  constexpr size_t kBytesPerRun = 1 << 19;
  for (size_t next = 0; next < descriptors.size();) {
    std::vector<std::string> arguments = disassembler_arguments(input.program.target);
    for (size_t bytes = 0; next < descriptors.size() && bytes < kBytesPerRun; ++next) {
      bytes += arguments.emplace_back("--disassemble-symbols=" + descriptors[next]).size();
    }
    arguments.insert(arguments.end(), {"--disassemble-all", "--section=.rodata"});
    listing += tools.output_of("llvm-objdump", std::move(arguments), *input.object);
  }
  for (const std::string_view line : isa::split(listing, '\n')) {
    if (line.starts_with(".amdhsa_kernel ")) text += "\t.p2align 6\n";
    is_copying |= line.starts_with(".amdhsa_kernel ");
    if (is_copying) text += descriptor_line(line);
    is_copying &= line != ".end_amdhsa_kernel";
  }
  const std::string notes = tools.run("llvm-readelf", {"--notes", "-"}, *input.object).output;
  const size_t first = notes.find("---\n");
  const size_t end = notes.find("\n...", first);
  if (end == std::string::npos) return text;
  return isa::cat(text, "\n\t.amdgpu_metadata\n", notes.substr(first, end - first),
                  "\n...\n\t.end_amdgpu_metadata\n");
}

std::string from_listing(const Input& input) {
  std::string text =
      isa::cat("\t.amdgcn_target \"amdgcn-amd-amdhsa--", input.program.target.name(), "\"\n");
  // No directive sets the wave size.
  if (input.program.target.is_rdna()) {
    text +=
        isa::cat("\t; Assemble with -mattr=+wavefrontsize", input.program.target.wave_size, '\n');
  }
  if (input.object != nullptr) {
    if (const int version = CodeObject(*input.object).version(); version >= 4) {
      text += isa::cat("\t.amdhsa_code_object_version ", version, '\n');
    }
  }
  return isa::cat(text, "\t.text\n", as_assembly(input),
                  input.object != nullptr ? launch_data(input) : "");
}

std::string flat_text(const Input& input) {
  if (input.format == Format::assembly) return with_labels(input);
  if (input.format != Format::macro_assembly) return from_listing(input);
  std::optional<std::string> text = expanded_text(input);
  if (!text) return from_listing(input);
  const auto flat = std::make_shared<const std::string>(std::move(*text));
  return with_labels(
      *read_text({flat, input.name(), Dialect::expanded, input.program.target}, input.options));
}

}  // namespace

Input expand(const Input& input) {
  const isa::Program& program = input.program;
  LoadOptions options = input.options;
  options.target = program.target;
  options.wave_size = program.target.wave_size;
  Input flat = load_text(flat_text(input), isa::cat(input.name(), kExpandedSuffix), options);

  const auto same_step = [](const isa::Instruction& one, const isa::Instruction& other) {
    return one.opcode == other.opcode && one.target == other.target;
  };
  const auto same_jump = [](isa::Jump one, isa::Jump other) {
    return one.from == other.from && one.to == other.to;
  };
  if (!std::ranges::equal(program.code, flat.program.code, same_step) ||
      !std::ranges::equal(program.jumps, flat.program.jumps, same_jump)) {
    throw isa::InputError(
        input.name(), 0,
        "nothing was written: as flat assembly, the code would not branch and jump as it does now");
  }
  return flat;
}

}  // namespace wavesim::traces
