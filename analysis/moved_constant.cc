#include "analysis/moved_constant.h"

#include <algorithm>

#include "isa/selector.h"

namespace wavesim::analysis {

using isa::Instruction;
using isa::RegisterRange;

std::optional<int32_t> moved_constant(std::span<const Instruction> code, RegisterRange range) {
  static const isa::Selector moves_constant("op=s_mov_b32,s_movk_i32,v_mov_b32 !has=src0");
  const auto writer = std::find_if(code.rbegin(), code.rend(),
                                   [range](const Instruction& one) { return one.writes(range); });
  if (writer == code.rend() || !writer->has_constant || !moves_constant.matches(*writer)) {
    return std::nullopt;
  }
  return writer->constant;
}

}  // namespace wavesim::analysis
