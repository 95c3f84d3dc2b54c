// An ALU instruction as an operation on values, whatever encoding it was written in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/instruction.h"
#include "opt/catalog.h"
#include "opt/value.h"

namespace wavesim::opt {

enum class Scale : uint8_t { none, times2, times4, half };

struct Alu {
  const Signature* signature = nullptr;
  Value result;  // Nothing for a scalar compare.
  Value carry;
  std::vector<Value> sources;
  Scale scale = Scale::none;
  bool clamp = false;  // After `scale`.

  Operation operation() const { return signature->operation; }
  bool is(Operation wanted) const { return signature->operation == wanted; }
  bool gives(Type type) const {
    return !signature->results.empty() && signature->results[0] == type;
  }
  bool has_output_modifiers() const { return clamp || scale != Scale::none; }
};

// None unless the opcode is in the catalog and every operand and modifier is understood.
std::optional<Alu> read_alu(const isa::Instruction& instruction, const Catalog& catalog);

// The texts that mean `alu`, shortest first. They may yet break a limit of the target.
std::vector<std::string> spellings_of(const Alu& alu);

// Whether the first two sources can change places without changing one bit of the result. Of two
// NaNs, which one survives depends on their order.
bool commutes_exactly(const Alu& alu);

// Of an operation on two sources: the bits of one that is a constant, and the other source.
struct WithConstant {
  uint32_t constant;
  Value other;
};
std::optional<WithConstant> split_constant(const Alu& alu);

}  // namespace wavesim::opt
