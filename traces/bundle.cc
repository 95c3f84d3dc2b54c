#include "traces/bundle.h"

#include <algorithm>
#include <array>
#include <utility>

#include "isa/error.h"
#include "traces/elf.h"
#include "traces/limits.h"

namespace wavesim::traces {
namespace {

constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::string_view kHeader = "a bundle's header";

struct Compressed {
  bool is_zstd = false;  // Else zlib.
  uint64_t original_size = 0;
  std::string_view stream;
};

// The magic, a version, a method, the total size (from version 2), the original size and a hash.
// Sizes have 32 bits before version 3.
Compressed read_compressed(std::string_view bytes) {
  const auto version = read_record<uint16_t>(bytes, 4, kHeader);
  const auto method = read_record<uint16_t>(bytes, 6, kHeader);
  if (version < 1 || version > 3 || method > 1) {
    throw isa::InputError(
        isa::cat("unknown kind of compressed bundle: version ", version, ", method ", method));
  }
  size_t offset = 8;
  const auto read_size = [&]() -> uint64_t {
    const size_t at = std::exchange(offset, offset + (version < 3 ? 4 : 8));
    return version < 3 ? read_record<uint32_t>(bytes, at, kHeader)
                       : read_record<uint64_t>(bytes, at, kHeader);
  };
  const uint64_t total =
      version == 1 ? std::min(bytes.find(kCompressedMagic, offset), bytes.size()) : read_size();
  const uint64_t original_size = read_size();
  offset += sizeof(uint64_t);
  return {method == 1, original_size, slice(bytes, offset, total - offset, "a compressed bundle")};
}

template <typename Record>
void append_record(std::string& bytes, const Record& record) {
  bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
}

constexpr std::string_view kCarrier = ".debug_bundle";

// An ELF file with the stream as a compressed debug section, which llvm-objcopy can unpack. That
// tool comes with llvm-objdump, whereas clang-offload-bundler does not.
std::string carrier_of(const Compressed& compressed) {
  constexpr uint32_t kZstd = 2;
  const std::string names = isa::cat('\0', kCarrier, '\0');
  std::array<Elf64_Shdr, 3> sections{};
  sections[1] = {.sh_name = 1,
                 .sh_type = SHT_PROGBITS,
                 .sh_flags = SHF_COMPRESSED,
                 .sh_offset = sizeof(Elf64_Ehdr) + sizeof sections,
                 .sh_size = sizeof(Elf64_Chdr) + compressed.stream.size(),
                 .sh_addralign = 1};
  sections[2] = {.sh_type = SHT_STRTAB,
                 .sh_offset = sections[1].sh_offset + sections[1].sh_size,
                 .sh_size = names.size(),
                 .sh_addralign = 1};
  std::string bytes;
  append_record(bytes,
                Elf64_Ehdr{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                           .e_type = ET_REL,
                           .e_machine = EM_AMDGPU,
                           .e_version = EV_CURRENT,
                           .e_shoff = sizeof(Elf64_Ehdr),
                           .e_ehsize = sizeof(Elf64_Ehdr),
                           .e_shentsize = sizeof(Elf64_Shdr),
                           .e_shnum = 3,
                           .e_shstrndx = 2});
  append_record(bytes, sections);
  append_record(bytes, Elf64_Chdr{.ch_type = compressed.is_zstd ? kZstd : ELFCOMPRESS_ZLIB,
                                  .ch_size = compressed.original_size,
                                  .ch_addralign = 1});
  return bytes.append(compressed.stream).append(names);
}

}  // namespace

bool is_bundle(std::string_view bytes) { return bytes.starts_with(kMagic); }
bool is_compressed_bundle(std::string_view bytes) { return bytes.starts_with(kCompressedMagic); }

Bundle read_bundle(std::string_view bytes) {
  struct EntryHeader {
    uint64_t offset;
    uint64_t size;
    uint64_t id_size;
  };
  const auto count = read_record<uint64_t>(bytes, kMagic.size(), kHeader);
  if (count > limits::kCodeObjects) {
    throw isa::InputError(isa::cat("the file is corrupt: a bundle claims ", count, " entries"));
  }
  Bundle bundle;
  size_t offset = kMagic.size() + sizeof count;
  for (uint64_t i = 0; i < count; ++i) {
    const auto header = read_record<EntryHeader>(bytes, offset, kHeader);
    bundle.entries.push_back({slice(bytes, offset + sizeof header, header.id_size, kHeader),
                              slice(bytes, header.offset, header.size, "a bundle's entry")});
    offset += sizeof header + header.id_size;
    bundle.size = std::max(bundle.size, header.offset + header.size);
  }
  bundle.size = std::max(bundle.size, offset);
  return bundle;
}

size_t compressed_bundle_size(std::string_view bytes) {
  return read_compressed(bytes).stream.end() - bytes.begin();
}

std::string decompress_bundle(std::string_view bytes, const Tools& tools) {
  const Compressed compressed = read_compressed(bytes);
  if (compressed.original_size >= limits::kBytes) {
    throw isa::InputError(isa::cat("a compressed bundle claims ", compressed.original_size,
                                   " bytes; the limit is ", limits::kBytes / limits::kMebibyte,
                                   " MiB"));
  }
  std::string unpacked = tools.output_of("llvm-objcopy", {"--decompress-debug-sections", "-", "-"},
                                         carrier_of(compressed));
  const Elf carrier(unpacked);
  const Elf::Section* section = carrier.find_section(kCarrier);
  if (section == nullptr || !is_bundle(section->bytes)) {
    throw isa::InputError("the file is corrupt: a compressed bundle holds no bundle");
  }
  unpacked.erase(0, section->bytes.data() - unpacked.data()).resize(section->bytes.size());
  return unpacked;
}

}  // namespace wavesim::traces
