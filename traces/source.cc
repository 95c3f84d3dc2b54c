#include "traces/source.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/read_log.h"

namespace wavesim::traces {
namespace {

constexpr size_t kBufferBytes = size_t{256} << 10U;
constexpr size_t kLongestLine = size_t{16} << 20U;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

void Source::Closer::operator()(std::FILE* file) const {
  if (file != stdin) std::fclose(file);
}

Source::Source(const std::string& path)
    : name_(path == "-" ? "<stdin>" : path),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")),
      buffer_(kBufferBytes, '\0') {
  if (!file_) fail(cat("cannot open it: ", std::strerror(errno)));
  ReadLog::note(path);
  Source::underflow();
  if (head().starts_with(kByteOrderMark)) gbump(kByteOrderMark.size());
}

Source::int_type Source::underflow() {
  const size_t size = std::fread(buffer_.data(), 1, buffer_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail(cat("cannot read it: ", std::strerror(errno)));
  setg(buffer_.data(), buffer_.data(), buffer_.data() + size);
  return size == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_.front());
}

std::optional<std::string_view> Source::next_line() {
  if (sgetc() == traits_type::eof()) return std::nullopt;
  ++line_;
  const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
  text_.clear();
  while (sgetc() != traits_type::eof()) {
    const std::string_view ahead = head();
    const std::string_view part(ahead.begin(), std::ranges::find_if(ahead, ends_line));
    text_ += part;
    gbump(static_cast<int>(part.size()));
    if (part.size() < ahead.size()) break;
    if (text_.size() > kLongestLine) fail("the line is longer than the limit of 16 MB");
  }
  if (sbumpc() == '\r' && sgetc() == '\n') sbumpc();
  return text_;
}

std::string Source::rest(size_t most) {
  std::string bytes;
  while (sgetc() != traits_type::eof()) {
    bytes += head();
    gbump(static_cast<int>(head().size()));
    if (bytes.size() > most) fail(cat("the input is larger than the limit of ", most, " bytes"));
  }
  return bytes;
}

void Source::fail(std::string_view message) const { throw InputError(name_, line_, message); }

}  // namespace wavesim::traces
