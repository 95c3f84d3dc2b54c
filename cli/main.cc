#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string_view>

#include "cli/dispatch.h"
#include "support/write_file.h"

namespace wavesim::cli {
namespace {

// Unlike std::cout, this remembers why a write failed.
class StandardOutput : public std::streambuf {
 public:
  StandardOutput() { setp(buffer_.begin(), buffer_.end()); }

  int error() const { return error_; }

 protected:
  int sync() override {
    if (error_ == 0) error_ = write_all(STDOUT_FILENO, {pbase(), pptr()});
    setp(buffer_.begin(), buffer_.end());
    return error_ == 0 ? 0 : -1;
  }

  int_type overflow(int_type letter) override {
    if (sync() != 0) return traits_type::eof();
    return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
  }

 private:
  std::array<char, 1U << 16U> buffer_;
  int error_ = 0;
};

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

// A closed pipe or a limit on file size then fails the write and does not end the program. Tools
// that we start would inherit SIG_IGN, but not a handler.
void survive_failed_writes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
}

Status run(const std::vector<std::string>& words) {
  survive_failed_writes();
  StandardOutput output;
  std::ostream out(&output);
  std::cerr.tie(&out);
  const Status status =
      dispatch(words, {.out = out,
                       .err = std::cerr,
                       .colour = is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty(),
                       .progress = is_terminal(STDERR_FILENO)});
  std::cerr.tie(nullptr);
  if (out.flush()) return status;
  // A reader that has gone, such as `head`, has all that it wants.
  if (output.error() != EPIPE) {
    std::cerr << "wavesim: error: cannot write to standard output: "
              << std::strerror(output.error()) << '\n';
  }
  return Status::bad_input;
}

}  // namespace
}  // namespace wavesim::cli

int main(int argc, char** argv) {
  return static_cast<int>(wavesim::cli::run({argv + 1, argv + argc}));
}
