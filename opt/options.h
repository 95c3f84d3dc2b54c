#pragma once

#include <optional>
#include <string>
#include <vector>

#include "opt/float_mode.h"

namespace wavesim::opt {

struct Options {
  std::vector<std::string> passes;  // Names of passes or of groups. Empty: all.
  bool pad_all_warnings = false;    // And all errors that the input has, whatever that costs.

  // What the user allows to change.
  bool contract = false;         // A multiply and an add may round once.
  bool no_signed_zeros = false;  // -0.0 may become +0.0.

  // What the user knows and the code does not show.
  bool plain_buffers = false;  // None is swizzled, and no typed access straddles the end of one.
  FloatModes kernel_modes;
  std::optional<FloatMode> other_mode;  // Of routines without an entry above.
};

}  // namespace wavesim::opt
