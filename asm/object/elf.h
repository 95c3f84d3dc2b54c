// Reads 64-bit little-endian ELF files, trusting nothing that they say about sizes and offsets.
// Errors are InputError, and name no file.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace wavesim::assembly {

// Throws if the range, which holds `what`, is not all in `bytes`.
std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size,
                       std::string_view what);

template <typename Record>
Record read_record(std::string_view bytes, uint64_t offset, std::string_view what) {
  Record record;
  std::memcpy(&record, slice(bytes, offset, sizeof record, what).data(), sizeof record);
  return record;
}

class Elf {
 public:
  struct Note {
    uint32_t type = 0;
    std::string_view body;
  };

  struct Section {
    std::string_view name;
    std::string_view bytes;
    Elf64_Shdr header;

    bool holds_code() const { return (header.sh_flags & SHF_EXECINSTR) != 0 && !bytes.empty(); }
    std::vector<Note> notes() const;
  };

  struct Symbol {
    static constexpr int kOldKernel = 10;  // STT_AMDGPU_HSA_KERNEL

    std::string_view name;
    uint64_t address = 0;
    uint64_t size = 0;
    int type = STT_NOTYPE;
    const Section* section = nullptr;
    bool is_global = false;
  };

  static bool has_magic(std::string_view bytes);
  static bool is_for_amdgpu(std::string_view bytes);

  // Whether the rest of the header is sound too, so that the magic is not there by chance.
  static bool has_amdgpu_header(std::string_view bytes);

  // `bytes` may go on past the end of the file.
  explicit Elf(std::string_view bytes);

  // Up to the end of the file.
  std::string_view bytes() const { return bytes_; }
  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Section>& sections() const { return sections_; }
  const Section* find_section(std::string_view name) const;

  // Those that are defined in a section.
  std::vector<Symbol> symbols() const;

 private:
  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::vector<Section> sections_;
};

}  // namespace wavesim::assembly
