// Finds the code objects in a binary file of any kind.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "traces/file_bytes.h"
#include "traces/tool.h"

namespace wavesim::traces {

struct ObjectLocation {
  std::string_view compressed;  // The bundle to unpack first, in the file; empty for none.
  size_t offset = 0;            // In the file, or in that bundle once it is unpacked.
  size_t size = 0;
};

// The bytes last only as long as the call.
using ObjectVisitor = std::function<void(const ObjectLocation&, std::string_view bytes)>;

// In file order. Throws InputError, which may name no file.
void find_code_objects(const FileBytes& file, const Tools& tools, const ObjectVisitor& visit);

}  // namespace wavesim::traces
