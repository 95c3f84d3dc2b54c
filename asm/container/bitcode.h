// Recognises LLVM bitcode, which holds no instructions yet and so cannot be checked.
#pragma once

#include <string_view>

namespace wavesim::assembly {

// The bitcode that `bytes` start with; empty if they start with none.
std::string_view leading_bitcode(std::string_view bytes);

// False only if the module plainly is for another processor, and carries no GPU code as data.
bool may_hold_gpu_code(std::string_view bitcode);

}  // namespace wavesim::assembly
