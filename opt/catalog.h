// The closed list of ALU opcodes whose meaning the optimizer knows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/opcodes.h"
#include "isa/target.h"

namespace wavesim::opt {

// What patterns call an opcode, on whichever unit. `other` is a pure function that none names.
enum class Operation : uint8_t {
  other,
  move,
  add,
  add_with_carry,
  subtract,
  subtract_reversed,
  multiply,
  multiply_u24,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  shift_left_reversed,  // The amount comes first, as in v_lshlrev_b32.
  shift_right_reversed,
  shift_left_add,
  min_signed,
  max_signed,
  min_unsigned,
  max_unsigned,
  float_add,
  float_subtract,
  float_subtract_reversed,
  float_multiply,
  float_multiply_add,
  float_min,
  float_max,
  float_median,
  integer_to_float,
};

// The letters are those of the catalog's rows.
enum class Type : char { bits32 = 'b', bits64 = 'q', f32 = 'f', f64 = 'd', mask = 'm' };

constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

struct Signature {
  isa::Opcode opcode = isa::kNoOpcode;
  Operation operation = Operation::other;
  std::vector<Type> results;  // A second one is a carry. SCC is not listed.
  std::vector<Type> sources;
  bool is_vector = false;
  bool has_e32 = false;

  // What gives the same result with the first two sources exchanged.
  const Signature* mirror = nullptr;

  // The opcode of a shorter form of the same operation.
  enum class Short : uint8_t {
    none,
    accumulates,  // The result is also the last source: v_fmac_f32.
    signed16,     // The last source is 16 bits, and any other is the result: s_addk_i32.
    unsigned16,
  };
  Short short_kind = Short::none;
  isa::Opcode short_opcode = isa::kNoOpcode;
};

class Catalog {
 public:
  explicit Catalog(const isa::Target& target);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  // Null if it is not in the list. The opcode of a short form gives that of its long one.
  const Signature* find(isa::Opcode opcode) const;
  const Signature* find(std::string_view name) const;

 private:
  isa::Target target_;
  std::vector<Signature> signatures_;
  std::vector<const Signature*> by_opcode_;
};

// The first of these space-separated names that the target has.
std::optional<isa::Opcode> find_on_target(std::string_view names, const isa::Target& target);

}  // namespace wavesim::opt
