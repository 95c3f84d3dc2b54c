#pragma once

#include <string_view>

#include "isa/program.h"
#include "traces/tool.h"

namespace wavesim::traces {

// Gives the instructions of a code object the source lines in its debug information, if
// llvm-dwarfdump can read that. Asking llvm-objdump for them would double its time.
void add_source_lines(isa::Program& program, std::string_view object, const Tools& tools);

}  // namespace wavesim::traces
