#include "traces/container.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "isa/error.h"
#include "traces/bundle.h"
#include "traces/elf.h"
#include "traces/limits.h"
#include "traces/lines.h"

namespace wavesim::traces {
namespace {

class Finder {
 public:
  Finder(const FileBytes& file, const Tools& tools, const ObjectVisitor& visit)
      : file_(file), tools_(tools), visit_(visit) {}

  void run() {
    const std::string_view bytes = file_.view();
    if (Elf::is_for_amdgpu(bytes)) return found({}, bytes, bytes);
    if (is_bundle(bytes) || is_compressed_bundle(bytes)) return read_bundles(bytes);
    if (bytes.starts_with("!<arch>\n")) return read_archive(bytes);
    read_host_file(bytes);
  }

 private:
  void found(std::string_view compressed, std::string_view whole, std::string_view object) {
    if (++count_ > limits::kCodeObjects) {
      throw isa::InputError(
          isa::cat("more than ", limits::kCodeObjects, " code objects, which is the limit"));
    }
    visit_({compressed, static_cast<size_t>(object.data() - whole.data()), object.size()}, object);
    file_.release();
  }

  void read_host_file(std::string_view bytes) {
    if (Elf::has_magic(bytes)) {
      const Elf host(bytes);
      const Elf::Section* fat_binary = host.find_section(".hip_fatbin");
      if (fat_binary != nullptr) return read_bundles(fat_binary->bytes);
    }
    search(bytes);
  }

  void read_archive(std::string_view bytes) {
    constexpr size_t kHeaderBytes = 60;
    constexpr size_t kSizeField = 48;
    for (size_t at = bytes.find('\n') + 1; at < bytes.size();) {
      const std::string_view header = slice(bytes, at, kHeaderBytes, "an archive's header");
      const auto size = parse_number(isa::trim(header.substr(kSizeField, 10)), 10);
      const std::string_view member =
          slice(bytes, at + kHeaderBytes, size.value_or(bytes.size()), "an archive's member");
      read_host_file(member);
      at += kHeaderBytes + member.size() + (member.size() % 2);
    }
  }

  // One for each translation unit, with zeros between them.
  void read_bundles(std::string_view bytes) {
    while (!bytes.empty()) {
      size_t size = 0;
      if (is_compressed_bundle(bytes)) {
        size = compressed_bundle_size(bytes);
        const std::string unpacked = decompress_bundle(bytes, tools_);
        read_entries(bytes.substr(0, size), unpacked, read_bundle(unpacked));
      } else if (is_bundle(bytes)) {
        const Bundle bundle = read_bundle(bytes);
        size = bundle.size;
        read_entries({}, file_.view(), bundle);
      } else {
        throw isa::InputError(
            "the file is corrupt: it has stray bytes where a bundle should start");
      }
      bytes.remove_prefix(std::min(bytes.find_first_not_of('\0', size), bytes.size()));
    }
  }

  void read_entries(std::string_view compressed, std::string_view whole, const Bundle& bundle) {
    for (const Bundle::Entry& entry : bundle.entries) {
      if (Elf::is_for_amdgpu(entry.bytes)) {
        found(compressed, whole, entry.bytes);
      } else if (entry.id.find("-gfx") != std::string_view::npos) {
        throw isa::InputError(
            isa::cat("the bundle's entry ", entry.id.substr(0, 80),
                     " is no code object: it is corrupt, or still to be compiled"));
      }
    }
  }

  // Some libraries keep code objects as plain arrays. The magic also turns up by chance, so only
  // what has a sound header and section table counts.
  void search(std::string_view bytes) {
    constexpr std::string_view kMagic = "\177ELF";
    constexpr size_t kWindow = 16 * limits::kMebibyte;
    while (!bytes.empty()) {
      const std::string_view window = bytes.substr(0, kWindow + kMagic.size() - 1);
      const void* magic = memmem(window.data(), window.size(), kMagic.data(), kMagic.size());
      if (magic == nullptr) {
        bytes.remove_prefix(std::min(kWindow, bytes.size()));
        file_.release();
        continue;
      }
      bytes.remove_prefix(static_cast<const char*>(magic) - bytes.data());
      const std::string_view object = embedded_object(bytes);
      if (!object.empty()) found({}, file_.view(), object);
      bytes.remove_prefix(std::max(object.size(), kMagic.size()));
    }
  }

  std::string_view embedded_object(std::string_view bytes) {
    constexpr uint32_t kMostFalseStarts = 1000;
    if (!Elf::is_for_amdgpu(bytes)) return {};
    try {
      const Elf object(bytes);
      return object.sections().empty() ? std::string_view() : object.bytes();
    } catch (const isa::InputError&) {
      if (++false_starts_ > kMostFalseStarts) throw;
      return {};
    }
  }

  const FileBytes& file_;
  const Tools& tools_;
  const ObjectVisitor& visit_;
  uint32_t count_ = 0;
  uint32_t false_starts_ = 0;
};

}  // namespace

void find_code_objects(const FileBytes& file, const Tools& tools, const ObjectVisitor& visit) {
  Finder(file, tools, visit).run();
}

}  // namespace wavesim::traces
