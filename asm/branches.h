// Branches that give a distance instead of a label, and the byte offsets that those count in.
#pragma once

#include <span>

#include "asm/input.h"
#include "program/code_layout.h"
#include "program/program.h"

namespace wavesim::assembly {

// The offsets that an assembler would give the text as it stands, whatever its comments say.
CodeLayout assembled_layout(const Program& program, std::span<const Filler> fillers);

// Whether every instruction has one, as in a listing that has had no line added.
bool has_addresses(const Program& program);

// The offsets that jumps through registers were followed by: addresses, or else the above.
CodeLayout traced_layout(const Input& input);

// llvm-mc puts an s_nop after a branch to a label whose offset gfx10.1 would mishandle. This adds
// its bytes to the size of each such branch. `numeric` lists the other branches, in order.
void relax_branches(Program& program, std::span<const isa::Index> numeric,
                    std::span<const Filler> fillers);

// Whether a branch must not have this offset, in dwords.
inline bool is_bad_branch_offset(const isa::Target& target, int64_t offset) {
  return target.family() == isa::Family::gfx10_1 && offset == 0x3f;
}

struct NumericBranch {
  isa::Index at = 0;
  bool as_disassembled = false;  // The encoding in its comment has the same distance.
};

// Sets the target of each branch that lands on an instruction, and makes a gap of the others. A
// listing may have been edited since it was made, so addresses count only where nothing shows that.
void resolve_numeric_branches(Program& program, std::span<const NumericBranch> branches,
                              std::span<const Filler> fillers);

// A branch that an object file leaves to the linker. Sections are counted among those with code.
struct BranchRelocation {
  struct Position {
    size_t section = SIZE_MAX;  // This stands for one outside the file.
    uint64_t address = 0;
  };

  Position from;
  Position to;
};

void apply_branch_relocations(Program& program, std::span<const BranchRelocation> relocations,
                              std::span<const isa::Index> section_starts);

}  // namespace wavesim::assembly
