#pragma once

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <string>
#include <string_view>

#include "tests/cli/invoke.h"

namespace wavesim::test {

inline testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

inline std::string scratch_folder(const std::string& name) {
  std::string path = scratch_path(name);
  mkdir(path.c_str(), 0700);
  return path;
}

// On gfx900, five wait states are due between these two lines.
inline const std::string kWriteSgpr = "  v_readfirstlane_b32 s4, v0\n";
inline const std::string kLoadBySgpr = "  buffer_load_dword v1, v2, s[8:11], s4 offen";
inline const std::string kEnd = "\n  s_endpgm\n";
inline const std::string kHazard = kWriteSgpr + kLoadBySgpr + kEnd;
inline const std::string kSafe = kWriteSgpr + "  s_nop 4\n" + kLoadBySgpr + kEnd;

}  // namespace wavesim::test
