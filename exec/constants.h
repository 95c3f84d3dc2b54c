// The types of operands, and the bits that a constant has in each.
#pragma once

#include <cstdint>

#include "isa/syntax.h"

namespace wavesim::exec {

// `flag` is one bit: SCC, or a lane's bit of a mask. The pairs are the sources of dot products.
enum class Type : uint8_t {
  none,
  flag,
  u16,
  i16,
  f16,
  bf16,
  u32,
  i32,
  f32,
  f16_pair,
  bf16_pair,
  u64,
  i64,
  f64,
};

constexpr int width_of(Type type) {
  return type >= Type::u64 ? 64 : type >= Type::u32 ? 32 : type >= Type::u16 ? 16 : 1;
}
constexpr bool is_float(Type type) {
  return type == Type::f16 || type == Type::bf16 || type == Type::f32 || type == Type::f64;
}

// What the hardware supplies for an integer or a real, before neg and abs. For a 16-bit type this
// is a whole dword, of which op_sel may pick the upper half.
uint64_t constant_bits(const isa::Argument& constant, Type type);

}  // namespace wavesim::exec
