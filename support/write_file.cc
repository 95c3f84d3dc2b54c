#include "support/write_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "support/error.h"
#include "support/read_log.h"

namespace wavesim {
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

// Makes a new file and renames it, so that not even a crash leaves half of one.
int replace(const std::string& path, std::string_view content, const struct stat* old) {
  const Uninterrupted guard;
  std::string temporary = path.substr(0, path.rfind('/') + 1) + ".wavesim-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return errno;
  int error = old != nullptr && fchown(descriptor, old->st_uid, old->st_gid) != 0 ? EPERM : 0;
  if (error == 0) error = write_all(descriptor, content);
  // Some file systems have no modes, which is no reason to fail.
  fchmod(descriptor, old != nullptr ? old->st_mode & ALLPERMS : mode_of_new_file());
  if (error == 0 && fsync(descriptor) != 0) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

int fill(int descriptor, std::string_view content) {
  if (lseek(descriptor, 0, SEEK_SET) != 0) return errno;
  const int error = write_all(descriptor, content);
  if (error != 0) return error;
  return ftruncate(descriptor, std::ssize(content)) == 0 && fsync(descriptor) == 0 ? 0 : errno;
}

// Writes into the file itself, and puts the old bytes back if the new ones do not fit.
int overwrite(const std::string& path, std::string_view content, const struct stat& old) {
  std::string before(old.st_size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(before.data(), old.st_size)) return EACCES;
  const Uninterrupted guard;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int error = fill(descriptor, content);
  if (error != 0) fill(descriptor, before);
  fchmod(descriptor, old.st_mode & ALLPERMS);  // Writing clears the set-id bits.
  close(descriptor);
  return error;
}

int write_path(const std::string& path, std::string_view content) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return replace(path, content, nullptr);
  const bool is_descriptor = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  if (is_descriptor || !S_ISREG(status.st_mode)) return write_through(path, content);
  std::array<char, PATH_MAX> resolved{};
  if (access(path.c_str(), W_OK) != 0 || realpath(path.c_str(), resolved.data()) == nullptr) {
    return errno;
  }
  const bool has_acl = getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
  if (status.st_nlink > 1 || has_acl) return overwrite(path, content, status);
  // The file may be another user's, in a folder that is closed to us, or a mount point.
  const int error = replace(resolved.data(), content, &status);
  return error == EPERM || error == EACCES || error == EBUSY ? overwrite(path, content, status)
                                                             : error;
}

void refuse_input(const std::string& path, std::string_view writer) {
  if (const std::optional<std::string> name = ReadLog::find(path)) {
    throw InputError(*name, 0, cat(writer, " would overwrite this input; name another file"));
  }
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
  refuse_input(path, "the output");
  write_in_place(path, content);
}

void write_in_place(const std::string& path, std::string_view content) {
  if (const int error = write_path(path, content); error != 0) {
    throw InputError(path, 0, cat("cannot write: ", std::strerror(error)));
  }
}

void check_outputs(std::initializer_list<OutputOption> options) {
  for (const auto& [name, path] : options) {
    if (path.value_or("-") == "-") continue;
    refuse_input(*path, cat("--", name));
    for (const OutputOption& other : options) {
      if (other.name == name || !other.path || !is_same_file(*path, *other.path)) continue;
      throw InputError(*path, 0, cat("--", name, " and --", other.name, " both name this file"));
    }
  }
}

bool is_same_file(const std::string& one, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(one, error))
    return fs::is_regular_file(one, error) && fs::equivalent(one, other, error);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return resolved(one) == resolved(other) && !error;
}

}  // namespace wavesim
