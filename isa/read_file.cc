#include "isa/read_file.h"

#include <array>
#include <fstream>

#include "isa/error.h"
#include "isa/read_log.h"

namespace wavesim::isa {

std::optional<std::string> read_file(const std::string& path) {
  constexpr size_t kMostMebibytes = 64;
  ReadLog::note(path);
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1U << 14U> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    if (text.size() > kMostMebibytes << 20U) {
      throw InputError(path, 0, cat("larger than the limit of ", kMostMebibytes, " MiB"));
    }
  }
  if (!file.eof()) return std::nullopt;
  return text;
}

}  // namespace wavesim::isa
