// From an assembled instruction to the roles of the operands in its text.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "isa/opcodes.h"
#include "tools/opcodes/llvm_assembler.h"

namespace wavesim::tools {

struct SlotShape {
  std::string role;
  std::set<char> kinds;
  std::set<int> widths;
};

struct Shape {
  std::string mnemonic;
  isa::Encoding encoding = isa::Encoding::sopp;
  int size = 0;
  std::vector<SlotShape> slots;
  std::set<std::string> implicit;  // Writes start with '>'.
};

// A line's mnemonic, without its encoding suffix.
std::string mnemonic_of(std::string_view line);

// Two for a VOPD pair, otherwise one.
std::vector<Shape> shapes_of(const Assembled& instruction);

// Lines are spelled for wave64. On RDNA a lane mask may also be one register.
void allow_wave32_masks(Shape& shape);

// Image operands have any width, so their shape follows from the text alone.
Shape image_shape(std::string_view line);

}  // namespace wavesim::tools
