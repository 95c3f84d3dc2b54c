// Kernel metadata: YAML in assembly and in old code objects, MessagePack in newer ones.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "program/kernel.h"

namespace wavesim::assembly {

// By the name of the kernel's code symbol.
using MetadataTable = std::map<std::string, KernelMetadata, std::less<>>;

// These throw InputError, which names no file.
MetadataTable parse_yaml_metadata(const std::string& text);
MetadataTable parse_msgpack_metadata(std::string_view bytes);

}  // namespace wavesim::assembly
