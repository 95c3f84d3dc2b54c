// What `fix` and `opt` share. Such a command calls load_for_rewrite(), edits a Draft of the
// program, passes it to traces::rewrite(), checks the program that comes back, and hands that to
// write_rewritten().
#pragma once

#include <vector>

#include "cli/command.h"
#include "traces/input.h"

namespace wavesim::cli {

// -o, --in-place, --diff and --expand.
std::vector<Option> rewrite_options();

// The program in the command's only operand, flattened if --expand asks for that.
// Throws InputError if the options above contradict each other.
traces::Input load_for_rewrite(const Arguments& arguments);

// Writes the text of `after`, or its difference from `before`, where the options say: whole or not
// at all.
void write_rewritten(const traces::Input& before, const traces::Input& after,
                     const Arguments& arguments, const Console& console);

// Names what could not be read or followed. Returns whether all of the text was read.
bool report_gaps(const isa::Program& program, const Console& console);

// Says why a text with several builds was left as it is; `cause` is empty for any other.
void report_builds(const traces::Input& input, const std::string& cause, const Console& console);

}  // namespace wavesim::cli
