// The installed LLVM as a third witness: what its hazard passes put into each probe.
#pragma once

#include <cstdint>
#include <string>

#include "asm/input.h"
#include "verify/matrix.h"

namespace wavesim::verify {

struct LlcAudit {
  std::string version;
  int64_t asked = 0;
  int64_t unsafe = 0;    // Cells where llc asks for less than the lenient machine.
  int64_t wasteful = 0;  // Cells where it asks for more than the strict one.
};

// Sets Cell::llc in the spacing cells whose gap is wait states and whose instructions llc takes:
// the wait states that it inserts, or kNever if it inserts anything else. `options` says where the
// tools are. Throws InputError.
LlcAudit ask_llc(Matrix& matrix, const assembly::LoadOptions& options);

}  // namespace wavesim::verify
