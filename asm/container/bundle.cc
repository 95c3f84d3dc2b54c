#include "asm/container/bundle.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "asm/limits.h"
#include "asm/object/elf.h"
#include "support/error.h"

namespace wavesim::assembly {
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
    throw InputError(
        cat("unknown kind of compressed bundle: version ", version, ", method ", method));
  }
  size_t offset = 8;
  const auto read_size = [&]() -> uint64_t {
    const size_t at = std::exchange(offset, offset + (version < 3 ? 4 : 8));
    return version < 3 ? read_record<uint32_t>(bytes, at, kHeader)
                       : read_record<uint64_t>(bytes, at, kHeader);
  };
  const uint64_t total = version == 1 ? bytes.size() : read_size();
  const uint64_t original_size = read_size();
  offset += sizeof(uint64_t);
  return {method == 1, original_size, slice(bytes, offset, total - offset, "a compressed bundle")};
}

}  // namespace

bool is_bundle(std::string_view bytes) { return bytes.starts_with(kMagic); }
bool is_compressed_bundle(std::string_view bytes) { return bytes.starts_with(kCompressedMagic); }

bool has_bundle_header(std::string_view bytes) {
  constexpr size_t kFirstId = 56;
  if (bytes.size() <= kFirstId) return false;
  if (is_bundle(bytes)) {
    // Of the count of entries, and of the first one's size of id, only the low bytes are used.
    const auto count = read_record<uint64_t>(bytes, kMagic.size(), kHeader);
    const auto id_size = read_record<uint64_t>(bytes, kFirstId - sizeof count, kHeader);
    return count - 1 < limits::kCodeObjects && id_size - 1 < UINT8_MAX &&
           std::isalpha(static_cast<unsigned char>(bytes[kFirstId])) != 0;
  }
  if (!is_compressed_bundle(bytes) || bytes[4] == 0 || bytes[5] != 0 || bytes[7] != 0) return false;
  // The stream follows a header of 20, 24 or 32 bytes, and starts with a signature of its own.
  constexpr char kZlibSignature = 0x78;
  if (bytes[6] == 1) return bytes.substr(0, kFirstId).find(kZstdMagic) != std::string_view::npos;
  return bytes[6] == 0 &&
         std::ranges::count(std::array{bytes[20], bytes[24], bytes[32]}, kZlibSignature) != 0;
}

Bundle read_bundle(std::string_view bytes) {
  struct EntryHeader {
    uint64_t offset;
    uint64_t size;
    uint64_t id_size;
  };
  const auto count = read_record<uint64_t>(bytes, kMagic.size(), kHeader);
  if (count > limits::kCodeObjects) {
    throw InputError(cat("the file is corrupt: a bundle claims ", count, " entries"));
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

Unpacked decompress_bundle(std::string_view bytes) {
  const Compressed compressed = read_compressed(bytes);
  Unpacked unpacked = compressed.is_zstd
                          ? decompress_zstd(compressed.stream, compressed.original_size)
                          : decompress_zlib(compressed.stream, compressed.original_size);
  if (!is_bundle(unpacked.bytes)) {
    throw InputError("the file is corrupt: a compressed bundle holds no bundle");
  }
  unpacked.packed_size += compressed.stream.data() - bytes.data();
  return unpacked;
}

}  // namespace wavesim::assembly
