// A file or standard input, read once from start to end, whose start can be looked at first.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>

namespace wavesim::traces {

class Source : public std::streambuf {
 public:
  // "-" is standard input. Throws InputError, as does reading.
  explicit Source(const std::string& path);

  const std::string& name() const { return name_; }

  // Before anything is read: the first 256 KB, without a byte-order mark.
  std::string_view head() const { return {gptr(), egptr()}; }

  // Valid until the next call.
  std::optional<std::string_view> next_line();
  uint32_t line() const { return line_; }

  // All that has not been read, up to `most` bytes.
  std::string rest(size_t most);

  // Throws InputError at the line last read.
  [[noreturn]] void fail(std::string_view message) const;

 protected:
  int_type underflow() override;

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  std::string name_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::string buffer_;
  std::string text_;
  uint32_t line_ = 0;
};

}  // namespace wavesim::traces
