#include "api/rewrite/rewrite.h"

#include "api/rewrite/unified_diff.h"
#include "asm/rewrite/rewrite.h"
#include "support/error.h"
#include "support/write_file.h"

namespace wavesim::api {
namespace {

bool is_file(const Source& source) { return !source.bytes && source.path != "-"; }

// Only the edited text may take the place of the input: a patch or a flattened text would lose it.
bool is_output_the_input(const Source& source, const RewriteOptions& options) {
  return options.output.value_or("-") != "-" && is_file(source) && !options.diff &&
         !options.expand && is_same_file(*options.output, source.path);
}

}  // namespace

assembly::Input load_for_rewrite(const Source& source, const InputOptions& input_options,
                                 const RewriteOptions& options) {
  if (options.in_place && (options.output || options.diff)) {
    throw InputError(
        cat("--in-place and --", options.output ? "output" : "diff", " cannot be used together"));
  }
  if (options.in_place && !is_file(source)) {
    throw InputError(
        cat("--in-place needs a file, not ", source.bytes ? "text in memory" : "standard input"));
  }
  assembly::Input input = load(source, input_options);
  if (options.in_place || is_output_the_input(source, options)) {
    // A text out of an archive has a name of its own.
    if (input.text == nullptr || input.name() != source.path) {
      throw InputError(source.path, 0,
                       "this would put text in place of a binary; use -o with another file");
    }
  } else {
    check_outputs({{"output", options.output}});
  }
  if (options.expand) return assembly::expand(input);
  return input;
}

void write_rewrite(const Source& source, const RewriteOptions& options, RewriteResult& result) {
  const std::string& before = *result.before.text;
  const std::string& after = *result.after.text;
  result.text = options.diff ? unified_diff(before, after, result.before.name()) : after;
  if (options.in_place) {
    // An untouched file keeps its time, so that nothing is rebuilt.
    if (options.expand || after != before) write_in_place(source.path, result.text);
  } else if (is_output_the_input(source, options)) {
    write_in_place(*options.output, result.text);
  } else if (options.writes_file()) {
    write_file(*options.output, result.text);
  }
}

}  // namespace wavesim::api
