// The parts of the MODE register that decide whether two float instructions can become one.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace wavesim::opt {

// For f32, numbered as in the register.
enum class Denormals : uint8_t { flush, flush_results, flush_sources, keep };

// The defaults are the assembler's.
struct FloatMode {
  Denormals denormals = Denormals::flush;
  bool ieee = true;
  bool clamps_nan = true;  // DX10_CLAMP
};

inline constexpr FloatMode kHipMode = {Denormals::keep, true, true};
inline constexpr FloatMode kGraphicsMode = {Denormals::flush, false, true};

using FloatModes = std::map<std::string, FloatMode, std::less<>>;

// The mode of each kernel in `text` whose .amdhsa_kernel block states it beyond doubt.
FloatModes read_float_modes(std::string_view text);

}  // namespace wavesim::opt
