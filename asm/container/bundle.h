// Clang's offload bundles, which hold a code object for each of several targets.
// Errors are InputError, and those about the bytes name no file.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "asm/container/decompress.h"

namespace wavesim::assembly {

bool is_bundle(std::string_view bytes);
bool is_compressed_bundle(std::string_view bytes);

// Looks past the magic of either kind, which is also a string in any program that reads bundles.
bool has_bundle_header(std::string_view bytes);

struct Bundle {
  struct Entry {
    std::string_view id;  // "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
    std::string_view bytes;
  };

  std::vector<Entry> entries;
  size_t size = 0;
};

// Both take bytes that may go on past the end of the bundle.
Bundle read_bundle(std::string_view bytes);
Unpacked decompress_bundle(std::string_view bytes);

}  // namespace wavesim::assembly
