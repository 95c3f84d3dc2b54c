// Runs the command line in this process.
#pragma once

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "cli/dispatch.h"

namespace wavesim::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// invoke({"check", path, "--target", "gfx900"})
inline Outcome invoke(const std::vector<std::string>& words, bool colour = false) {
  std::ostringstream out;
  std::ostringstream err;
  const cli::Status status = cli::dispatch(words, {out, err, colour});
  return {static_cast<int>(status), out.str(), err.str()};
}

// A path in the test's own folder.
inline std::string scratch_path(const std::string& name) {
  const char* folder = std::getenv("TEST_TMPDIR");
  return std::string(folder != nullptr ? folder : "/tmp") + "/" + name;
}

// Writes a file there and returns its path.
inline std::string scratch_file(const std::string& name, std::string_view content) {
  std::string path = scratch_path(name);
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

}  // namespace wavesim::test
