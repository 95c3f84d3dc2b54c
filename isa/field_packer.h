// Packs an instruction's operands and modifiers into a few bytes, which isa/fields.h unpacks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/fields.h"
#include "isa/mnemonic.h"

namespace wavesim::isa {

class FieldPacker {
 public:
  void clear() { size_ = 0; }
  void add(const Syntax& syntax, const Layout& layout, const Symbols* symbols);
  void start_second_half(Opcode opcode);
  PackedFields finish() const;

 private:
  void add_operand(const Argument& argument, std::optional<Role> role, const Syntax& syntax,
                   const Symbols* symbols);
  void add_modifier(const Modifier& modifier, const Symbols* symbols);
  void put(unsigned byte) { bytes_[size_++] = static_cast<char>(byte); }
  void put_range(RegisterRange range);
  void put_number(int64_t number);

  std::array<char, 2048> bytes_{};  // More than two halves need with all that a Syntax can hold.
  size_t size_ = 0;
};

}  // namespace wavesim::isa
