#pragma once

#include <optional>
#include <string>

namespace wavesim {

// While one lives, it records every file that the process opens as input, on any thread, so that a
// command can refuse to write over one. Files are known by inode, and so under any name.
class ReadLog {
 public:
  ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;
  ~ReadLog();

  // "-" is standard input. Only regular files count: writing to a device or a pipe destroys
  // nothing.
  static void note(const std::string& path);

  // The name under which the file at `path` was first read, if it was.
  static std::optional<std::string> find(const std::string& path);
};

}  // namespace wavesim
