// Branches that give a distance instead of a label, and the byte offsets that those count in.
#pragma once

#include <span>
#include <string_view>

#include "isa/code_layout.h"
#include "isa/program.h"
#include "traces/input.h"

namespace wavesim::traces {

// The offsets that an assembler would give the text as it stands, whatever its comments say.
isa::CodeLayout assembled_layout(const isa::Program& program, std::span<const Filler> fillers);

// Whether every instruction has one, as in a listing that has had no line added.
bool has_addresses(const isa::Program& program);

// The offsets that jumps through registers were followed by: addresses, or else the above.
isa::CodeLayout traced_layout(const Input& input);

bool has_numeric_target(const isa::Instruction& instruction, std::string_view text);

struct NumericBranch {
  isa::Index at = 0;
  bool as_disassembled = false;  // The encoding in its comment has the same distance.
};

// Sets the target of each branch that lands on an instruction. A listing may have been edited since
// it was made, so addresses count only where nothing shows that.
void resolve_numeric_branches(isa::Program& program, std::span<const NumericBranch> branches,
                              std::span<const Filler> fillers);

}  // namespace wavesim::traces
