// Changes to a program, made in the text that it was read from.
#pragma once

#include <string>

#include "isa/edit.h"
#include "traces/input.h"

namespace wavesim::traces {

// Throws InputError, which points to --expand, for a binary.
void require_text(const Input& input);

// Makes the edits of `draft`, whose original is input.program, in input.text, and keeps every other
// byte. Numeric branches, s_delay_alu skips and s_clause lengths that an edit crosses are adjusted.
// The result is the new text read back, and is known to hold the draft's instructions and control
// flow. Throws InputError where an edit has no place in the text: inside a macro expansion or an
// included file, across a literal offset from the PC, or in a binary.
Input rewrite(const Input& input, const isa::Draft& draft);

// The same program as flat assembly, with a label for every branch, in which any edit has a place.
Input expand(const Input& input);

}  // namespace wavesim::traces
