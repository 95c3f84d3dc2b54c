// A library's kernels say the same things over and over: about one instruction in seven is new. So
// llvm-objdump is shown each distinct instruction once, and the listing is put together from that.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "asm/object/elf.h"
#include "asm/tool.h"
#include "isa/target.h"

namespace wavesim::assembly {

// Reads as the output of `llvm-objdump --disassemble` does. `symbols` are those in code, in order.
// None unless they are functions, each at its own place in one section, and the disassembler
// agrees with the size that every instruction was taken to have.
std::optional<std::string> quick_listing(const Elf& elf, std::span<const Elf::Symbol> symbols,
                                         const isa::Target& target, const Tools& tools);

}  // namespace wavesim::assembly
