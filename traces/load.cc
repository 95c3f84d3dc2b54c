#include "traces/load.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "isa/text.h"
#include "traces/assembler.h"
#include "traces/bundle.h"
#include "traces/code_object.h"
#include "traces/container.h"
#include "traces/debug_lines.h"
#include "traces/file_bytes.h"
#include "traces/limits.h"
#include "traces/selection.h"
#include "traces/stated_target.h"
#include "traces/survey.h"
#include "traces/text_reader.h"

namespace wavesim::traces {
namespace {

using SharedText = std::shared_ptr<const std::string>;

// Runs `work`, and puts the file's name on an error that has none.
template <typename Work>
auto on_behalf_of(const std::string& name, Work work) {
  try {
    return work();
  } catch (const isa::InputError& error) {
    if (error.located()) throw;
    throw isa::InputError(name, 0, error.what());
  }
}

bool has_unknown_instruction(const isa::Program& program) {
  return std::ranges::any_of(program.gaps, [&](const isa::Gap& gap) {
    return program.code[gap.at].is(isa::Class::unknown);
  });
}

// The assembler knows more than the decoder: symbols that are set later, and its own. Where it is
// missing or fails too, the decoder's complaint is the one to show.
std::optional<Input> second_opinion(const SharedText& text, const std::string& name,
                                    const LoadOptions& options) {
  if (text->size() > 8 * limits::kMebibyte) return std::nullopt;
  try {
    Input input = read_through_assembler(text, name, options);
    return has_unknown_instruction(input.program) ? std::nullopt : std::optional(std::move(input));
  } catch (const isa::InputError&) {
    return std::nullopt;
  }
}

Input read_source(const SharedText& text, const std::string& name, const LoadOptions& options) {
  const Dialect dialect = dialect_of(*text);
  require_code(*text, dialect, name, options);
  if (!options.target && leaves_target_to_includes(*text)) {
    return read_through_assembler(text, name, options);
  }
  std::optional<Input> input;
  try {
    input = read_text({text, name, dialect, target_of(*text, name, options)}, options);
  } catch (const BadInstruction&) {
    input = second_opinion(text, name, options);
    if (!input) throw;
  }
  if (!input) return read_through_assembler(text, name, options);
  if (input->format == Format::assembly && has_unknown_instruction(input->program)) {
    if (std::optional<Input> assembled = second_opinion(text, name, options))
      input = std::move(assembled);
  }
  return std::move(*input);
}

bool is_wanted(const std::string& target, const LoadOptions& options) {
  if (!options.target) return true;
  if (isa::find_chip(target.substr(0, target.find(':'))) == nullptr) return false;
  return narrow(isa::parse_target(target), options.target).has_value();
}

std::string listed(const std::set<std::string>& names) {
  return isa::join({names.begin(), names.end()}, ", ");
}

}  // namespace

class InputFile::Contents {
 public:
  Contents(FileBytes bytes, std::string name, LoadOptions options)
      : bytes_(std::move(bytes)), name_(std::move(name)), options_(std::move(options)) {
    const std::string_view view = bytes_.view();
    if (view.starts_with("\xff\xfe") || view.starts_with("\xfe\xff")) {
      throw isa::InputError(name_, 0,
                            "the file is in UTF-16, which no assembler reads; save it as UTF-8");
    }
    if (is_binary(view)) {
      on_behalf_of(name_, [this] { list_objects(); });
    } else {
      parts_.push_back({.name = name_, .size = view.size()});
    }
  }

  const std::vector<Part>& parts() const { return parts_; }

  std::vector<std::string> kernels(size_t part) const {
    if (!objects_.empty()) return objects_.at(part).kernels;
    std::vector<std::string> names;
    const Input input = load(part);
    for (const isa::Routine& routine : input.program.routines) {
      if (routine.selected && routine.entry == isa::Entry::kernel) names.push_back(routine.name);
    }
    return names;
  }

  Input load(size_t part) const {
    const std::string& name = parts_.at(part).name;
    Input input = on_behalf_of(name, [&] {
      return objects_.empty() ? read_source(bytes_.owned(), name, options_)
                              : load_object(objects_[part].location, name);
    });
    select_routines(input.program, options_);
    return input;
  }

 private:
  struct Object {
    ObjectLocation location;
    std::vector<std::string> kernels;
  };

  void list_objects() {
    std::set<std::string> targets;
    size_t count = 0;
    bool has_target = false;
    const auto consider = [&](const ObjectLocation& location, std::string_view bytes) {
      const CodeObject object(bytes);
      const size_t number = count++;
      if (!object.has_code()) return;
      const std::string& target = *targets.insert(object.target_name()).first;
      if (!is_wanted(target, options_)) return;
      has_target = true;
      std::vector<std::string> names = selected_kernels(object);
      if (names.empty() && !options_.kernels.empty()) return;
      parts_.push_back({isa::cat(name_, '[', number, ':', target, ']'), target, bytes.size()});
      objects_.push_back({location, std::move(names)});
    };
    find_code_objects(bytes_, Tools(name_, options_), consider);

    if (targets.empty()) {
      throw NoCode(name_, 0,
                   "no AMD GPU code object in this file, which has NUL bytes and so is not text");
    }
    if (!has_target) {
      throw NothingSelected(name_, 0,
                            isa::cat("the file has code for ", listed(targets), ", not for ",
                                     options_.target->name()));
    }
    if (parts_.empty()) throw no_kernel_matches(name_, options_);
    if (count == 1) parts_[0].name = name_;
  }

  std::vector<std::string> selected_kernels(const CodeObject& object) const {
    std::vector<std::string> names;
    for (const CodeObject::Kernel& kernel : object.kernels()) {
      if (is_selected(kernel.name, options_)) names.emplace_back(kernel.name);
    }
    return names;
  }

  Input load_object(const ObjectLocation& location, const std::string& name) const {
    std::string unpacked;
    if (!location.compressed.empty())
      unpacked = decompress_bundle(location.compressed, Tools(name, options_));
    const std::string_view whole = location.compressed.empty() ? bytes_.view() : unpacked;
    Input input = CodeObject(slice(whole, location.offset, location.size, "a code object"))
                      .load(name, options_);
    bytes_.release();
    return input;
  }

  FileBytes bytes_;
  std::string name_;
  LoadOptions options_;
  std::vector<Part> parts_;
  std::vector<Object> objects_;  // One for each part; none for a text.
};

InputFile::InputFile(const std::string& path, const LoadOptions& options)
    : contents_(std::make_shared<const Contents>(FileBytes::open(path),
                                                 path == "-" ? "<stdin>" : path, options)) {}

InputFile::InputFile(std::string bytes, const std::string& name, const LoadOptions& options)
    : contents_(std::make_shared<const Contents>(FileBytes(std::move(bytes)), name, options)) {}

const std::vector<Part>& InputFile::parts() const { return contents_->parts(); }
std::vector<std::string> InputFile::kernels(size_t part) const { return contents_->kernels(part); }
Input InputFile::load(size_t part) const { return contents_->load(part); }

namespace {

Input load_only_part(const InputFile& file, const std::string& name) {
  if (file.parts().size() == 1) {
    Input input = file.load(0);
    add_source_lines(input);
    return input;
  }
  std::set<std::string> targets;
  for (const Part& part : file.parts()) targets.insert(part.target);
  throw isa::InputError(
      name, 0,
      isa::cat("the file has ", file.parts().size(), " code objects, for ", listed(targets),
               "; choose one with ", targets.size() > 1 ? "--target and " : "", "--kernel"));
}

}  // namespace

Input load_file(const std::string& path, const LoadOptions& options) {
  return load_only_part(InputFile(path, options), path);
}

Input load_text(std::string bytes, const std::string& name, const LoadOptions& options) {
  return load_only_part(InputFile(std::move(bytes), name, options), name);
}

}  // namespace wavesim::traces
