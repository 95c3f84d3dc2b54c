// The kinds of number that a user may see in a buffer or a register.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wavesim::exec {

struct ElementType {
  enum class Kind : uint8_t { hex, unsigned_integer, signed_integer, real, bfloat };

  std::string_view name;
  std::string_view npy;  // NumPy's name, without the byte order.
  unsigned size;
  Kind kind;

  // Exact for every type.
  long double value_of(uint64_t bits) const;

  // The shortest text that reads back as the same number.
  std::string spell(uint64_t bits) const;
};

// "hex", "i8" to "u64", "f16", "bf16", "f32" or "f64". Null for any other name.
const ElementType* find_element_type(std::string_view name);

// The same, but throws InputError.
const ElementType& element_type(std::string_view name);

// From "<f4". Null for a type that is none of these.
const ElementType* find_npy_type(std::string_view descriptor);

}  // namespace wavesim::exec
