// Kernel descriptors, from their bytes and from the directives that spell them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "isa/target.h"
#include "program/kernel.h"

namespace wavesim::assembly {

enum class DescriptorFormat : uint8_t {
  amdhsa_kernel,      // 64 bytes under a symbol that ends in ".kd".
  amd_kernel_code_t,  // 256 bytes before the code, in code objects of versions 1 and 2.
};

constexpr size_t size_of(DescriptorFormat format) {
  return format == DescriptorFormat::amdhsa_kernel ? 64 : 256;
}

// Throws InputError if `bytes` are too few.
KernelDescriptor decode_descriptor(std::string_view bytes, DescriptorFormat format,
                                   const isa::Target& target);

// By name, without ".amdhsa_". The fields that are left out get the assembler's defaults.
using DescriptorFields = std::map<std::string, int64_t, std::less<>>;
KernelDescriptor assemble_descriptor(const DescriptorFields& fields, DescriptorFormat format,
                                     const isa::Target& target);

}  // namespace wavesim::assembly
