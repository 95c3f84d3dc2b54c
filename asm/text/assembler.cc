#include "asm/text/assembler.h"

#include <algorithm>
#include <unordered_set>
#include <utility>
#include <vector>

#include "asm/object/code_object.h"
#include "asm/text/directives.h"
#include "asm/text/lines.h"
#include "asm/text/listing_lines.h"
#include "asm/text/marked_source.h"
#include "asm/text/raw_words.h"
#include "asm/text/stated_target.h"
#include "asm/text/text_reader.h"
#include "asm/tool.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

using Marks = MarkedSource::Marks;

// LLVM defines these for an HSA target only under their newer names.
isa::Symbols old_version_symbols(const isa::Target& target) {
  const std::string_view digits = target.chip->name.substr(3);
  const auto major = parse_number(digits.substr(0, digits.size() - 2), 10);
  const auto rest = parse_number(digits.substr(digits.size() - 2), 16);
  if (!major || !rest) return {};
  return {{".option.machine_version_major", *major},
          {".option.machine_version_minor", *rest / 16},
          {".option.machine_version_stepping", *rest % 16}};
}

// Source that is written for both old and new assemblers tests for them, or sets them itself.
bool needs_old_version_symbols(std::string_view source) {
  bool is_used = false;
  for (std::string_view code : split(source, '\n')) {
    if (code.find(".option.machine_version") == std::string_view::npos) continue;
    const std::string_view word = take_word(code);
    if (word.starts_with(".option") || word.ends_with("def") ||
        (word == ".set" && code.starts_with(".option")))
      return false;
    is_used = true;
  }
  return is_used;
}

// Drops the comments of `llvm-mc -show-encoding`, and keeps what they alone tell of sizes.
std::string without_encodings(std::string_view text) {
  std::string kept;
  LineReader lines(text);
  for (Line line; lines.next(line);) {
    if (line.comment.starts_with("; encoding: [")) {
      const size_t size = 1 + std::ranges::count(line.comment, ',');
      kept.append("\t").append(respell_long_form(line.code, size).value_or(std::string(line.code)));
    } else if (!line.comment.starts_with(";   fixup ")) {
      kept.append(line.whole);
    }
    kept.push_back('\n');
  }
  return kept;
}

class Assembler {
 public:
  Assembler(std::string_view text, const std::string& name, const LoadOptions& options)
      : name_(name),
        options_(options),
        tools_(name, options),
        source_(gather_source(text, name, options)) {
    // A comment may state the target, and the source has none left.
    const std::string plain = source_.plain_text();
    target_ = target_of(cat(text, '\n', plain), name, options);
    arguments_ = assembler_arguments(target_);
    if (plain.find(".amdgpu_pal_metadata") != std::string::npos &&
        plain.find(".amdhsa_") == std::string::npos) {
      arguments_[0] = "-triple=amdgcn-amd-amdpal";
    }
    for (const std::string& folder : options.include_dirs) arguments_.push_back("-I=" + folder);
    isa::Symbols symbols = options.symbols;
    if (needs_old_version_symbols(plain)) symbols.merge(old_version_symbols(target_));
    for (const auto& [symbol, value] : symbols)
      arguments_.push_back(cat("--defsym=", symbol, '=', value));
  }

  Input read() const {
    ToolRun run = print(Marks::idents);
    if (!run.succeeded) {
      if (std::optional<Input> input = read_object()) return std::move(*input);
      throw source_.error_from(run.errors, Marks::idents);
    }
    if (run.output.empty()) throw InputError(name_, 0, "llvm-mc printed nothing");
    const auto flat = std::make_shared<const std::string>(
        decode_raw_words(std::move(run.output), target_, tools_));
    Input input = *read_text({flat, name_, Dialect::expanded, target_}, options_);
    source_.attribute(input.program, MarkedSource::idents_in(*flat),
                      [](const Place& place) { return place.line; });
    return input;
  }

  std::string expand() const {
    ToolRun run = print(Marks::none);
    if (!run.succeeded) {
      throw InputError(name_, 0,
                       cat("nothing was written: llvm-mc cannot print this as flat text: ",
                           source_.error_from(run.errors, Marks::none).what()));
    }
    // LLVM was told of the twin of a chip that it lacks.
    const std::string_view chip = target_.chip->llvm_name();
    if (const size_t at = run.output.find(chip); at < run.output.find('\n')) {
      run.output.replace(at, chip.size(), target_.chip->name);
    }
    return decode_raw_words(std::move(run.output), target_, tools_);
  }

  std::string assemble(Marks marks) const {
    std::vector<std::string> arguments = arguments_;
    arguments.insert(arguments.end(), {"-filetype=obj", "-o", "-"});
    ToolRun run = tools_.run("llvm-mc", arguments, source_.text(marks));
    if (!run.succeeded) throw source_.error_from(run.errors, marks);
    return std::move(run.output);
  }

 private:
  ToolRun print(Marks marks) const {
    std::vector<std::string> arguments = arguments_;
    arguments.emplace_back("-show-encoding");
    ToolRun run = tools_.run("llvm-mc", arguments, source_.text(marks));
    run.output = without_encodings(run.output);
    return run;
  }

  // Only on its way to an object file can llvm-mc measure code, as `.rept (end - start) / 4` needs.
  std::optional<Input> read_object() const {
    if (!can_disassemble(target_)) return std::nullopt;
    const std::string bytes = assemble(Marks::relocations);
    const CodeObject object(bytes);
    const auto& sections = object.elf().sections();
    const Elf::Section* relocations = object.elf().find_section(".rela.text");
    if (relocations == nullptr || std::ranges::count_if(sections, &Elf::Section::holds_code) != 1) {
      return std::nullopt;
    }
    std::vector<MarkedSource::Sighting> sightings;
    for (size_t at = 0; at < relocations->bytes.size(); at += sizeof(Elf64_Rela)) {
      const auto entry = read_record<Elf64_Rela>(relocations->bytes, at, "a relocation");
      if (entry.r_info == 0)
        sightings.push_back({entry.r_offset, static_cast<uint64_t>(entry.r_addend)});
    }
    LoadOptions options = options_;
    options.target = target_;
    options.wave_size = target_.wave_size;
    Input input = object.load(name_, options);
    source_.attribute(input.program, sightings, [](const Place& place) { return place.address; });
    input.options = options_;
    return input;
  }

  const std::string& name_;
  const LoadOptions& options_;
  Tools tools_;
  MarkedSource source_;
  isa::Target target_;
  std::vector<std::string> arguments_;
};

// The symbol that a line of llvm-mc's output sets to a number; empty if it does something else.
std::string_view constant_set_by(std::string_view code) {
  std::string_view name = take_word(code);
  if (name == ".set") name = take_word(code);
  const bool sets = code.starts_with(',') || code.starts_with('=');
  return sets && integer_argument(code.substr(1), 0) ? name : std::string_view();
}

// llvm-mc repeats every assignment, though it has put the values in place.
std::string without_spent_symbols(std::string_view text) {
  std::unordered_set<std::string_view> used;
  const auto is_noise = [](std::string_view code) {
    return code.empty() || code.starts_with(".no_dead_strip");
  };
  for (std::string_view code : split(text, '\n')) {
    if (is_noise(code) || !constant_set_by(code).empty()) continue;
    while (!code.empty()) {
      const std::string_view word = take_word(code);
      if (word.empty()) code = trim(code.substr(1));
      used.insert(word.substr(0, word.find('@')));
    }
  }
  std::string kept;
  LineReader lines(text);
  for (Line line; lines.next_raw(line);) {
    const std::string_view code = trim(line.whole);
    const std::string_view constant = constant_set_by(code);
    if (is_noise(code) || (!constant.empty() && !used.contains(constant))) continue;
    kept.append(line.whole).push_back('\n');
  }
  return kept;
}

}  // namespace

Input read_through_assembler(std::shared_ptr<const std::string> text, const std::string& name,
                             const LoadOptions& options) {
  Input input = Assembler(*text, name, options).read();
  input.format = Format::macro_assembly;
  input.text = std::move(text);
  return input;
}

std::string expanded_text(const Input& input) {
  return without_spent_symbols(Assembler(*input.text, input.name(), input.options).expand());
}

std::string assembled_object(const Input& input) {
  return Assembler(*input.text, input.name(), input.options).assemble(Marks::none);
}

}  // namespace wavesim::assembly
