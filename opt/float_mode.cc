#include "opt/float_mode.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/text.h"

namespace wavesim::opt {
namespace {

std::string without_block_comments(std::string_view text) {
  std::string kept;
  for (size_t start = text.find("/*"); start != std::string_view::npos; start = text.find("/*")) {
    kept += text.substr(0, start);
    const size_t end = text.find("*/", start + 2);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 2);
  }
  return kept.append(text);
}

// The first word of a line, and the rest without its comment.
std::pair<std::string_view, std::string_view> split_directive(std::string_view line) {
  line = trim(line.substr(0, std::min(line.find(';'), line.find("//"))));
  const size_t blank = std::min(line.find_first_of(" \t"), line.size());
  return {line.substr(0, blank), trim(line.substr(blank))};
}

// False where the line leaves the mode in doubt: a symbol, a condition or a macro.
bool read_field(std::string_view name, std::string_view value, FloatMode& mode) {
  const bool is_digit = value.size() == 1 && value[0] >= '0' && value[0] <= '3';
  if (name == ".amdhsa_float_denorm_mode_32") {
    if (is_digit) mode.denormals = static_cast<Denormals>(value[0] - '0');
  } else if (name == ".amdhsa_ieee_mode") {
    mode.ieee = value != "0";
  } else if (name == ".amdhsa_dx10_clamp") {
    mode.clamps_nan = value != "0";
  } else {
    return name.empty() || name.starts_with(".amdhsa_");
  }
  return is_digit;
}

}  // namespace

FloatModes read_float_modes(std::string_view text) {
  std::string code = without_block_comments(text);
  std::ranges::replace(code, '\r', '\n');
  FloatModes modes;
  std::vector<std::string> in_doubt;
  std::string kernel;
  for (const std::string_view line : split(code, '\n')) {
    const auto [name, value] = split_directive(line);
    if (name == ".amdhsa_kernel") {
      kernel = value;
      if (!modes.try_emplace(kernel).second) in_doubt.push_back(kernel);
    } else if (name == ".end_amdhsa_kernel") {
      kernel.clear();
    } else if (!kernel.empty() && !read_field(name, value, modes[kernel])) {
      in_doubt.push_back(kernel);
    }
  }
  for (const std::string& name : in_doubt) modes.erase(name);
  return modes;
}

}  // namespace wavesim::opt
