#include "asm/container/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <initializer_list>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "asm/container/decompress.h"
#include "asm/limits.h"

namespace wavesim::assembly {
namespace {

using Archive = std::unique_ptr<archive, decltype(&archive_read_free)>;

void require(const Archive& reader, int status) {
  if (status == ARCHIVE_OK) return;
  const char* reason = archive_error_string(reader.get());
  throw InputError(cat("the archive cannot be unpacked: ",
                       reason != nullptr ? trim(reason) : "it is cut off or corrupt"));
}

// Each kind is named, since `_all` would start other programs to unpack what the library cannot.
Archive reader_of(std::initializer_list<int (*)(archive*)> kinds) {
  Archive reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  require(reader, archive_read_support_format_empty(reader.get()));
  require(reader, archive_read_support_format_raw(reader.get()));
  for (const auto support : kinds) require(reader, support(reader.get()));
  return reader;
}

// Undoes the compression of a whole file. This is a stage of its own so that all of its output is
// counted, and not only what the archive within calls data.
class Decompressor {
 public:
  explicit Decompressor(std::string_view bytes) {
    require(reader_, archive_read_open_memory(reader_.get(), bytes.data(), bytes.size()));
    archive_entry* entry = nullptr;
    if (archive_read_next_header(reader_.get(), &entry) == ARCHIVE_EOF) return;
    next_ = is_compressed() ? read_block() : bytes;
  }

  bool is_compressed() const { return archive_filter_count(reader_.get()) > 1; }
  uint64_t taken() const { return archive_filter_bytes(reader_.get(), -1); }
  std::string_view first_block() const { return next_; }

  // libarchive's read callback. No exception may pass through it, so one waits for rethrow().
  static la_ssize_t supply(archive* /*reader*/, void* context, const void** start) {
    auto& self = *static_cast<Decompressor*>(context);
    try {
      const std::string_view block =
          self.next_.empty() ? self.read_block() : std::exchange(self.next_, {});
      *start = block.data();
      return std::ssize(block);
    } catch (const std::exception&) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::string_view read_block() {
    const void* start = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(reader_.get(), &start, &size, &offset);
    if (status == ARCHIVE_EOF) return {};
    require(reader_, status);
    limit_expansion(taken(), offset + size);
    return {static_cast<const char*>(start), size};
  }

  Archive reader_ = reader_of({archive_read_support_filter_bzip2, archive_read_support_filter_gzip,
                               archive_read_support_filter_lz4, archive_read_support_filter_rpm,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd});
  std::string_view next_;
  std::exception_ptr failure_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes), source_(bytes) {
    // A tar file starts with a name. Zeros would pass for an empty one, and hide what follows.
    if (!source_.first_block().starts_with('\0')) {
      check(archive_read_support_format_tar(get()));
      check(archive_read_set_options(get(), "tar:read_concatenated_archives"));
    }
    check(source_.is_compressed()
              ? archive_read_open(get(), &source_, nullptr, Decompressor::supply, nullptr)
              : archive_read_open_memory(get(), bytes.data(), bytes.size()));
  }

  bool read(const MemberVisitor& visit) {
    uint32_t entries = 0;
    for (archive_entry* entry = nullptr;; ++entries) {
      const int status = archive_read_next_header(get(), &entry);
      source_.rethrow();
      if (status == ARCHIVE_EOF) return entries != 0;
      if (status != ARCHIVE_WARN) check(status);  // It warns of names that the locale lacks.
      const bool is_raw = archive_format(get()) == ARCHIVE_FORMAT_RAW;
      if (is_raw && !source_.is_compressed()) return false;
      if (entries == limits::kMembers) {
        throw LimitExceeded(cat("more than ", limits::kMembers, " members, which is the limit"));
      }
      const std::string name = is_raw ? "" : name_of(entry, entries);
      // Other entries are read too, since skipping their data would unpack it with no limit.
      const std::string_view data = read_data(archive_entry_size(entry));
      if (!data.empty() && archive_entry_filetype(entry) != AE_IFLNK) visit(name, data);
    }
  }

 private:
  archive* get() const { return archive_.get(); }

  void check(int status) const {
    source_.rethrow();
    require(archive_, status);
  }

  uint64_t taken() const {
    return source_.is_compressed() ? source_.taken() : archive_filter_bytes(get(), -1);
  }

  static std::string name_of(archive_entry* entry, uint32_t number) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr) name = archive_entry_pathname_utf8(entry);
    return name != nullptr && *name != '\0' ? name : cat("member ", number + 1);
  }

  void limit(uint64_t member_size, uint64_t packed_size) const {
    if (member_size > limits::kMemberBytes) {
      throw LimitExceeded(cat("a member is larger than ", limits::kMemberBytes / limits::kMebibyte,
                              " MiB, which is the limit"));
    }
    limit_expansion(packed_size, unpacked_ + member_size);
  }

  std::string_view read_data(uint64_t stated_size) {
    limit(stated_size, bytes_.size());
    std::string().swap(buffer_);
    std::string_view data;
    const void* start = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    for (int status = 0;
         (status = archive_read_data_block(get(), &start, &size, &offset)) != ARCHIVE_EOF;) {
      check(status);
      if (size == 0) continue;
      const std::string_view block(static_cast<const char*>(start), size);
      limit(offset + size, taken());
      if (data.empty() && offset == 0 && lies_within(block, bytes_)) {
        data = block;
        continue;
      }
      if (buffer_.empty()) {
        buffer_.reserve(stated_size);
        buffer_ = data;
      }
      buffer_.resize(offset);  // A sparse file has holes.
      data = buffer_.append(block);
    }
    source_.rethrow();
    unpacked_ += data.size();
    return data;
  }

  std::string_view bytes_;
  Decompressor source_;
  Archive archive_ = reader_of({archive_read_support_format_7zip, archive_read_support_format_cpio,
                                archive_read_support_format_zip});
  std::string buffer_;
  uint64_t unpacked_ = 0;
};

}  // namespace

bool lies_within(std::string_view part, std::string_view whole) {
  return std::less_equal()(whole.begin(), part.begin()) &&
         std::less_equal()(part.end(), whole.end());
}

bool read_archive(std::string_view bytes, const MemberVisitor& visit) {
  return Reader(bytes).read(visit);
}

}  // namespace wavesim::assembly
