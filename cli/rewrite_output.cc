#include "cli/rewrite_output.h"

#include "cli/finding_text.h"
#include "cli/input.h"
#include "cli/unified_diff.h"
#include "cli/write_file.h"
#include "isa/error.h"
#include "traces/rewrite.h"

namespace wavesim::cli {
namespace {

void refuse_both(const Arguments& arguments, std::string_view one, std::string_view other) {
  if (arguments.has(one) && arguments.has(other)) {
    throw isa::InputError(isa::cat("--", one, " and --", other, " cannot be used together"));
  }
}

// Only the edited text may take the place of the input: a patch or a flattened text would lose it.
bool is_output_the_input(const Arguments& arguments) {
  const std::string output = arguments.text("output", "-");
  return output != "-" && arguments.only_operand() != "-" && !arguments.has("diff") &&
         !arguments.has("expand") && is_same_file(output, arguments.only_operand());
}

}  // namespace

std::vector<Option> rewrite_options() {
  return {
      {"output", "FILE", "Write to FILE, whole or not at all, instead of standard output", 'o'},
      {"in-place", "", "Write the result over the input", 'i'},
      {"diff", "", "Write a patch instead of the whole text"},
      {"expand", "", "First turn macros, a listing or a binary into flat, labelled assembly"},
  };
}

traces::Input load_for_rewrite(const Arguments& arguments) {
  refuse_both(arguments, "in-place", "output");
  refuse_both(arguments, "in-place", "diff");
  if (arguments.has("in-place") && arguments.only_operand() == "-") {
    throw isa::InputError("--in-place needs a file, not standard input");
  }
  traces::Input input = load_operand(arguments);
  if (arguments.has("in-place") || is_output_the_input(arguments)) {
    // A text out of an archive has a name of its own.
    if (input.text == nullptr || input.name() != arguments.only_operand()) {
      throw isa::InputError(arguments.only_operand(), 0,
                            "this would put text in place of a binary; use -o with another file");
    }
  } else {
    check_outputs(arguments, {"output"});
  }
  if (arguments.has("expand")) return traces::expand(input);
  return input;
}

void write_rewritten(const traces::Input& before, const traces::Input& after,
                     const Arguments& arguments, const Console& console) {
  std::string diff;
  if (arguments.has("diff")) diff = unified_diff(*before.text, *after.text, before.name());
  const std::string_view content = arguments.has("diff") ? diff : *after.text;
  if (arguments.has("in-place")) {
    // An untouched file keeps its time, so that nothing is rebuilt.
    if (arguments.has("expand") || content != *before.text)
      write_in_place(arguments.only_operand(), content);
  } else if (is_output_the_input(arguments)) {
    write_in_place(arguments.text("output"), content);
  } else if (const std::string path = arguments.text("output", "-"); path != "-") {
    write_file(path, content);
  } else {
    console.out << content;
  }
}

void report_builds(const traces::Input& input, const std::string& cause, const Console& console) {
  if (cause.empty()) return;
  console.err << printable(input.name()) << ": nothing was removed or replaced, as "
              << printable(cause)
              << " gives the text several builds; --expand makes flat text of this one\n";
}

bool report_gaps(const isa::Program& program, const Console& console) {
  bool is_complete = true;
  for (const isa::Gap& gap : program.gaps) {
    if (!program.routine_of(gap.at).selected) continue;
    print_gap(console.err, program, gap, false);
    is_complete = false;
  }
  return is_complete;
}

}  // namespace wavesim::cli
