// Files that tests read: their own, and other people's data where it is at hand.
#pragma once

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

namespace wavesim::test {

// A path below the folder that WAVESIM_SHARED names; none if it is not there.
inline std::optional<std::string> shared_path(const std::string& relative) {
  const char* root = std::getenv("WAVESIM_SHARED");
  if (root == nullptr) return std::nullopt;
  std::string path = std::string(root) + "/" + relative;
  if (!std::ifstream(path)) return std::nullopt;
  return path;
}

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace wavesim::test
