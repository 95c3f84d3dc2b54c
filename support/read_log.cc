#include "support/read_log.h"

#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

namespace wavesim {
namespace {

using Inode = std::pair<dev_t, ino_t>;

struct Log {
  std::mutex mutex;
  int users = 0;
  std::map<Inode, std::string> names;
};

Log& the_log() {
  static Log log;
  return log;
}

std::optional<Inode> inode_of(const std::string& path) {
  struct stat status{};
  const int result = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  if (result != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Inode(status.st_dev, status.st_ino);
}

}  // namespace

ReadLog::ReadLog() {
  Log& log = the_log();
  const std::scoped_lock lock(log.mutex);
  ++log.users;
}

ReadLog::~ReadLog() {
  Log& log = the_log();
  const std::scoped_lock lock(log.mutex);
  if (--log.users == 0) log.names.clear();
}

void ReadLog::note(const std::string& path) {
  const std::optional<Inode> inode = inode_of(path);
  Log& log = the_log();
  const std::scoped_lock lock(log.mutex);
  if (inode && log.users != 0) log.names.try_emplace(*inode, path == "-" ? "<stdin>" : path);
}

std::optional<std::string> ReadLog::find(const std::string& path) {
  const std::optional<Inode> inode = inode_of(path);
  Log& log = the_log();
  const std::scoped_lock lock(log.mutex);
  const auto found = inode ? log.names.find(*inode) : log.names.end();
  return found == log.names.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace wavesim
