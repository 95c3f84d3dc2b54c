#include "asm/container/decompress.h"

#include <zlib.h>
#include <zstd.h>

#include "asm/limits.h"

namespace wavesim::assembly {
namespace {

using limits::kMebibyte;

std::string buffer_for(uint64_t packed_size, uint64_t size) {
  if (size >= limits::kBytes) {
    throw LimitExceeded(cat("compressed data claims ", size, " bytes; the limit is ",
                            limits::kBytes / kMebibyte, " MiB"));
  }
  limit_expansion(packed_size, size);
  return std::string(size, '\0');  // NOLINT(modernize-return-braced-init-list)
}

[[noreturn]] void refuse_stream() {
  throw InputError("the file is cut off or corrupt: its compressed data cannot be unpacked");
}

}  // namespace

void limit_expansion(uint64_t packed_size, uint64_t unpacked_size) {
  if (unpacked_size <= limits::kExpansionBytes + limits::kExpansionRatio * packed_size) return;
  throw LimitExceeded(cat("compressed data expands too far; the limit is ",
                          limits::kExpansionBytes / kMebibyte, " MiB and ", limits::kExpansionRatio,
                          " times its own size"));
}

Unpacked decompress_zlib(std::string_view stream, uint64_t size) {
  Unpacked unpacked{buffer_for(stream.size(), size)};
  uLongf written = size;
  uLong taken = stream.size();
  const int status = uncompress2(reinterpret_cast<Bytef*>(unpacked.bytes.data()), &written,
                                 reinterpret_cast<const Bytef*>(stream.data()), &taken);
  if (status != Z_OK || written != size) refuse_stream();
  unpacked.packed_size = taken;
  return unpacked;
}

Unpacked decompress_zstd(std::string_view stream, uint64_t size) {
  const size_t taken = ZSTD_findFrameCompressedSize(stream.data(), stream.size());
  if (ZSTD_isError(taken) != 0) refuse_stream();
  Unpacked unpacked{buffer_for(taken, size), taken};
  if (ZSTD_decompress(unpacked.bytes.data(), size, stream.data(), taken) != size) refuse_stream();
  return unpacked;
}

Unpacked decompress_zstd_frame(std::string_view stream) {
  const uint64_t size = ZSTD_getFrameContentSize(stream.data(), stream.size());
  if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR) refuse_stream();
  return decompress_zstd(stream, size);
}

}  // namespace wavesim::assembly
