// What kind of text a file holds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "asm/input.h"

namespace wavesim::assembly {

enum class Dialect : uint8_t {
  source,    // For an assembler, from a compiler or a person.
  expanded,  // Printed by llvm-mc.
  objdump,   // Also amdgpu-dis.
  clrx,
  radv,
};

Dialect dialect_of(std::string_view text);

// Throws NoCode unless `text` may hold AMD GPU code.
void require_code(std::string_view text, Dialect dialect, const std::string& name,
                  const LoadOptions& options);

}  // namespace wavesim::assembly
