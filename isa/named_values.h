// The numbers behind words in an instruction: WORD_1, swizzle(SWAP,1), gpr_idx(SRC0,DST).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "isa/syntax.h"

namespace wavesim::isa {

// None for words that execution has no use for, and for those that mean nothing.
std::optional<int64_t> named_value(std::string_view words);

// "vmcnt(N + 1)" to "vmcnt(3)", so that the text keeps its meaning when N changes.
std::string with_symbols_replaced(std::string_view function, const Symbols& symbols);

}  // namespace wavesim::isa
