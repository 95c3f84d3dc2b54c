// An operation with its output modifiers, applied to lanes whose values are all given.
#pragma once

#include <cstdint>

#include "exec/operations/operation.h"

namespace wavesim::exec {

class Calculation {
 public:
  struct Modifiers {
    bool clamp = false;
    int8_t scale = 0;  // omod, as a power of two.
    uint8_t immediate = 0;
    bool has_ieee_mode = true;  // gfx12 has neither MODE.IEEE nor MODE.DX10_CLAMP.
  };

  Calculation() = default;
  Calculation(const Operation& operation, const Modifiers& modifiers);

  const Operation& operation() const { return *operation_; }
  Spread spread() const { return modifiers_.clamp ? Spread::all : operation_->spread; }

  // The bits of MODE that the result depends on.
  uint32_t mode_bits() const { return mode_bits_; }

  // Its lowest bit is that of Operation::id.
  ValueId id() const { return id_; }

  // Sets `batch.control`.
  void run(uint32_t mode_register, Batch& batch) const;

 private:
  void run_with_mode(uint32_t mode_register, Batch batch) const;

  const Operation* operation_ = nullptr;
  Kernel kernel_ = nullptr;
  ValueId id_ = 0;
  uint32_t mode_bits_ = 0;
  Modifiers modifiers_;
  uint8_t rounding_shift_ = 0;
  bool is_plain_ = true;  // In the default mode, the kernel is all that there is to it.
};

}  // namespace wavesim::exec
