#include "support/read_file.h"

#include <array>
#include <fstream>

#include "support/error.h"
#include "support/read_log.h"

namespace wavesim {

std::optional<std::string> read_file(const std::string& path) {
  constexpr size_t kMaxMebibytes = 64;
  ReadLog::note(path);
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1U << 14U> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    if (text.size() > kMaxMebibytes << 20U) {
      throw InputError(path, 0, cat("larger than the limit of ", kMaxMebibytes, " MiB"));
    }
  }
  if (!file.eof()) return std::nullopt;
  return text;
}

}  // namespace wavesim
