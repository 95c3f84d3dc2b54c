// The formats of typed buffer accesses. Those that pack fields of unequal width have no semantics.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/target.h"

namespace wavesim::exec {

struct BufferFormat {
  // As the `nfmt` field numbers them.
  enum class Number : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, real = 7 };

  uint8_t components = 1;
  uint8_t component_bytes = 1;
  Number number = Number::unorm;

  unsigned bytes() const { return components * component_bytes; }
  bool is_integer() const { return number == Number::uint || number == Number::sint; }

  // Between a component in memory and a register's value, which has 16 bits with `d16`.
  uint32_t to_register(uint32_t stored, bool d16) const;
  uint32_t to_memory(uint32_t value, bool d16) const;
  uint32_t one(bool d16) const;
};

// From an instruction's `format:N`, which before gfx10 is dfmt + 16 * nfmt.
std::optional<BufferFormat> numbered_format(unsigned number, isa::Family family);

// From "[BUF_FMT_32_32_FLOAT]" or "[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT]".
std::optional<BufferFormat> named_format(std::string_view words);

// The number in the last dword of a buffer descriptor.
unsigned format_number(uint32_t descriptor_word, isa::Family family);

}  // namespace wavesim::exec
