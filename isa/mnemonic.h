// A mnemonic as a target understands it, and the choice among its forms.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "isa/classify.h"
#include "isa/slots.h"
#include "isa/syntax.h"

namespace wavesim::isa {

struct Layout {
  Encoding encoding = Encoding::sopp;
  uint8_t size = 0;
  Classes classes;
  std::vector<Slot> slots;
  std::vector<Operand> implicit;
  uint8_t omitted_vcc =
      0;  // Bit n: the full form has VCC as operand n, and this one leaves it out.

  // The layout of the same form with the operands left out that may be.
  std::optional<Layout> shortened() const;
};

class Mnemonic {
 public:
  // `text` may be in either case, and end in _e32, _e64, _dpp or _sdwa. Throws InputError.
  Mnemonic(std::string_view text, const Target& target);

  Opcode opcode() const { return opcode_; }
  const OpcodeTraits& traits() const { return traits_; }

  // The shortest layout that the operands and modifiers fit. Throws InputError.
  const Layout& layout_for(const Syntax& syntax) const;

 private:
  [[noreturn]] void explain_mismatch(const Syntax& syntax) const;

  Opcode opcode_ = kNoOpcode;
  OpcodeTraits traits_;
  std::vector<Layout> layouts_;
  bool is_encoding_named_ = false;
};

}  // namespace wavesim::isa
