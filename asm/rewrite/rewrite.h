// Changes to a program, made in the text that it was read from.
#pragma once

#include <string>

#include "asm/input.h"
#include "program/edit_list.h"

namespace wavesim::assembly {

// The input as a rewrite must see it: without the s_nop instructions of alignment, and with all
// pinned that has to stay as it is written. Throws InputError, which points to --expand, for a
// binary.
Input for_rewrite(const Input& input);

// The text of an input, read as `check` reads it.
Input as_assembled(const Input& input);

// `input` is from for_rewrite(). Makes the edits of `edit_list`, whose original is input.program,
// in input.text, and keeps every other byte. Numeric branches, s_delay_alu skips and s_clause
// lengths that an edit crosses are adjusted. The result is the new text read back, and is known to
// hold the edit list's instructions and control flow. Throws InputError where an edit has no place
// in the text: inside a macro expansion or an included file, across a literal offset from the PC,
// in a jump table, or where another build counts on it.
Input rewrite(const Input& input, const EditList& edit_list);

// The same program as flat assembly, with a label for every branch, in which any edit has a place.
Input expand(const Input& original);

}  // namespace wavesim::assembly
