// What fix() and optimize() share: where the new text goes, and what is said of it.
#pragma once

#include <optional>
#include <string>

#include "api/diagnostic.h"
#include "api/options.h"

namespace wavesim::api {

// With neither `output` nor `in_place`, no file is written.
struct RewriteOptions {
  std::optional<std::string> output;  // Written whole or not at all. "-" is no file.
  bool in_place = false;
  bool diff = false;
  bool expand = false;

  bool writes_file() const { return in_place || output.value_or("-") != "-"; }
};

// Its verdict is on the new text.
struct RewriteResult : Verdict {
  assembly::Input before;
  assembly::Input after;
  std::string text;  // The new text, or with `diff` a patch.

  // What gives the text several builds, if that kept instructions from being removed or replaced.
  std::string builds;
};

// The program in `source`, flattened if `expand` asks for that. Throws InputError if the options
// contradict each other, or the output would destroy an input.
assembly::Input load_for_rewrite(const Source& source, const InputOptions& input_options,
                                 const RewriteOptions& options);

// Sets `result.text`, and writes it where the options say.
void write_rewrite(const Source& source, const RewriteOptions& options, RewriteResult& result);

}  // namespace wavesim::api
