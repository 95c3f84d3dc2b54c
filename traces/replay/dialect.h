// gem5 and MGPUSim print instructions in ways that no assembler takes: operands are left out or
// added, and a register stands for a whole tuple. The opcode table says what was meant.
#pragma once

#include <string>
#include <string_view>

#include "isa/decoder.h"
#include "isa/target.h"

namespace wavesim::traces::replay {

class Dialect {
 public:
  explicit Dialect(const isa::Target& target) : target_(target), decoder_(target) {}

  // The instruction as an assembler spells it, or unchanged if no reading fits.
  std::string translate(const std::string& text);

 private:
  bool decodes(std::string_view text);

  isa::Target target_;
  isa::Decoder decoder_;
};

}  // namespace wavesim::traces::replay
