#include "cli/write_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "isa/error.h"

namespace wavesim::cli {
namespace {

// Holds signals back while it lives, so that an interrupt cannot strand a temporary file.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

mode_t mode_of_new_file() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666U & ~mask;
}

// This and the functions below return 0 or an errno value.
int write_through(const std::string& path, std::string_view content) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, content);
  close(descriptor);
  return error;
}

int replace(const std::string& path, std::string_view content, mode_t mode) {
  const Uninterrupted guard;
  std::string temporary = path.substr(0, path.rfind('/') + 1) + ".wavesim-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return errno;
  fchmod(descriptor, mode);  // Some file systems have no modes, which is no reason to fail.
  int error = write_all(descriptor, content);
  if (error == 0 && fsync(descriptor) != 0) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

int write_path(const std::string& path, std::string_view content) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return replace(path, content, mode_of_new_file());
  const bool is_descriptor = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  if (is_descriptor || !S_ISREG(status.st_mode)) return write_through(path, content);
  std::array<char, PATH_MAX> resolved{};
  if (access(path.c_str(), W_OK) != 0 || realpath(path.c_str(), resolved.data()) == nullptr) {
    return errno;
  }
  return replace(resolved.data(), content, status.st_mode & 0777U);
}

}  // namespace

int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) content.remove_prefix(written);
  }
  return 0;
}

void write_file(const std::string& path, std::string_view content) {
  if (const int error = write_path(path, content); error != 0) {
    throw isa::InputError(path, 0, isa::cat("cannot write: ", std::strerror(error)));
  }
}

}  // namespace wavesim::cli
