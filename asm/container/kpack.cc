#include "asm/container/kpack.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "asm/object/elf.h"
#include "support/error.h"

namespace wavesim::assembly {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint64_t index_offset;
};

// Takes its fields from the parser's events, since building a tree would recurse with no limit.
class Index {
 public:
  std::string compression = "none";
  std::optional<uint64_t> zstd_offset;
  std::vector<uint64_t> blob_offsets;
  std::vector<uint64_t> blob_sizes;
  uint64_t entries = 0;  // That the table of contents refers to.

  bool number_unsigned(uint64_t value) {
    if (depth_ == 1 && section_ == "zstd_offset") zstd_offset = value;
    if (section_ == "blobs" && key_ == "offset") blob_offsets.push_back(value);
    if (section_ == "blobs" && key_ == "size") blob_sizes.push_back(value);
    if (section_ == "toc" && key_ == "ordinal") entries = std::max({entries, value, value + 1});
    return true;
  }
  bool number_integer(int64_t value) { return number_unsigned(value); }
  bool string(const std::string& text) {
    if (depth_ == 1 && section_ == "compression_scheme") compression = text;
    return true;
  }
  bool key(const std::string& text) {
    (depth_ == 1 ? section_ : key_) = text;
    return true;
  }
  bool start_object(size_t /*size*/) { return ++depth_ < kMaxDepth; }
  bool start_array(size_t size) { return start_object(size); }
  bool end_object() { return depth_-- > 0; }
  bool end_array() { return end_object(); }

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return true; }
  static bool parse_error(size_t /*at*/, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    return false;
  }

 private:
  static constexpr int kMaxDepth = 16;

  int depth_ = 0;
  std::string section_;
  std::string key_;
};

// A count, then each frame after its size.
std::vector<std::string_view> read_frames(std::string_view bytes, uint64_t at) {
  std::vector<std::string_view> frames;
  const auto count = read_record<uint32_t>(bytes, at, "the count of entries");
  for (at += sizeof count; frames.size() < count;) {
    const auto size = read_record<uint32_t>(bytes, at, "an entry");
    if (size == 0) throw InputError("an entry is empty");
    frames.push_back(slice(bytes, at + sizeof size, size, "an entry"));
    at += sizeof size + size;
  }
  return frames;
}

Kpack read_entries(std::string_view bytes) {
  const auto header = read_record<Header>(bytes, 0, "the header");
  if (header.version != 1) throw InputError(cat("version ", header.version, " is unknown"));
  const std::string_view packed =
      slice(bytes, header.index_offset, bytes.size() - header.index_offset, "the index");
  Index index;
  if (!nlohmann::json::sax_parse(packed, &index, nlohmann::json::input_format_t::msgpack)) {
    throw InputError("its index is cut off or corrupt");
  }
  if (index.entries == 0) throw InputError("it has no index of its code objects");

  Kpack kpack{.is_compressed = index.compression != "none"};
  if (!kpack.is_compressed) {
    for (size_t i = 0; i < std::min(index.blob_offsets.size(), index.blob_sizes.size()); ++i) {
      kpack.entries.push_back(slice(bytes, index.blob_offsets[i], index.blob_sizes[i], "an entry"));
    }
  } else if (index.compression != "zstd-per-kernel") {
    throw InputError(cat("compression `", index.compression.substr(0, 80), "` is unknown"));
  } else if (index.zstd_offset) {
    kpack.entries = read_frames(bytes, *index.zstd_offset);
  }
  if (kpack.entries.size() < index.entries) {
    throw InputError("its index lists code objects that it does not hold");
  }
  return kpack;
}

}  // namespace

bool is_kpack(std::string_view bytes) { return bytes.starts_with("KPAK"); }

Kpack read_kpack(std::string_view bytes) try {
  return read_entries(bytes);
} catch (const InputError& error) {
  throw InputError(cat("this ROCm kpack archive cannot be read: ", error.what(),
                       "; get a whole copy, or check the library before it is split"));
}

}  // namespace wavesim::assembly
