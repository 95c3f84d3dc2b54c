// ROCm's kpack archives, which hold the code objects that were split out of its libraries: a
// header, the objects, and an index in MessagePack. Errors are InputError, and name no file.
#pragma once

#include <string_view>
#include <vector>

namespace wavesim::assembly {

struct Kpack {
  bool is_compressed = false;  // Then each entry is a zstd frame.
  std::vector<std::string_view> entries;
};

bool is_kpack(std::string_view bytes);
Kpack read_kpack(std::string_view bytes);

}  // namespace wavesim::assembly
