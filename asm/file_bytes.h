// The bytes of a file, mapped if it is a binary that may be large.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace wavesim::assembly {

class FileBytes {
 public:
  // "-" is standard input. Throws InputError.
  static FileBytes open(const std::string& path);

  explicit FileBytes(std::string bytes);

  std::string_view view() const { return view_; }

  // Some of view(), which keeps the whole alive.
  FileBytes part(std::string_view bytes) const;

  // The whole text; null if the file is mapped.
  const std::shared_ptr<const std::string>& owned() const { return owned_; }

  // Gives back the memory of what has been looked at. Views stay valid.
  void release() const;

 private:
  FileBytes(int descriptor, size_t size);

  std::shared_ptr<const std::string> owned_;
  std::shared_ptr<void> mapping_;
  std::string_view view_;
};

inline constexpr size_t kOpeningBytes = 512;

// Whether a file that begins like this is anything but text.
bool is_binary(std::string_view opening);

bool is_utf16(std::string_view opening);

}  // namespace wavesim::assembly
