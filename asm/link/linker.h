// Gathers an executable from the sections, symbols and relocations of a text or an object.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "asm/link/kernel_metadata.h"
#include "program/executable.h"
#include "program/program.h"

namespace wavesim::assembly {

// The R_AMDGPU_ types of LLVM's AMDGPU user guide.
enum class Relocation : uint8_t {
  none = 0,
  abs32_lo = 1,
  abs32_hi = 2,
  abs64 = 3,
  rel32 = 4,
  rel64 = 5,
  abs32 = 6,
  gotpcrel = 7,
  gotpcrel32_lo = 8,
  gotpcrel32_hi = 9,
  rel32_lo = 10,
  rel32_hi = 11,
  relative64 = 13,
};

class Linker {
 public:
  static constexpr uint64_t kMaxImageBytes = uint64_t{1} << 30U;

  // Instructions start out packed from the load address, for input that has no sections.
  explicit Linker(const Program& program);

  const Program& program() const { return program_; }
  Executable& executable() { return executable_; }

  void add_descriptor(const std::string& kernel, const KernelDescriptor& descriptor);
  void add_metadata(MetadataTable table) { metadata_.merge(table); }

  // The next free address for a section that has none. Throws InputError past the limit.
  uint64_t place_section(uint64_t size, uint64_t alignment);

  // An address above the static LDS of every kernel so far.
  uint64_t place_in_lds(uint64_t size, uint64_t alignment);

  // The value that a relocation at the address `place` gives; none for an undefined symbol.
  std::optional<uint64_t> relocate(Relocation type, std::optional<uint64_t> symbol, int64_t addend,
                                   uint64_t place);

  static void write(Segment& segment, uint64_t offset, size_t size, std::optional<uint64_t> value);

  Executable finish() &&;

 private:
  uint64_t got_entry_of(uint64_t symbol);

  const Program& program_;
  Executable executable_;
  std::map<std::string, KernelDescriptor, std::less<>> descriptors_;
  MetadataTable metadata_;
  std::map<uint64_t, uint64_t> got_offsets_;
  uint64_t image_size_ = 0;
  uint64_t lds_size_ = 0;
};

}  // namespace wavesim::assembly
