// Finds the GPU code in a binary file of any kind, and in the files within it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "asm/file_bytes.h"

namespace wavesim::assembly {

// Gets some bytes again, unpacking them if it must. Any thread may call it.
using Loader = std::function<FileBytes()>;

class ContainerVisitor {
 public:
  // Makes a loader for the bytes at hand, which themselves last only as long as the visit.
  using Keep = std::function<Loader()>;

  virtual ~ContainerVisitor() = default;

  // A name is the file's, or that of a member, as in "a.whl(pkg/b.so)".
  virtual void code_object(const std::string& name, std::string_view bytes, const Keep& keep) = 0;

  // `is_expected` says that the name of this member promises code.
  virtual void text(const std::string& name, std::string_view bytes, bool is_expected,
                    const Keep& keep) = 0;

  // What is or may be GPU code, but cannot be checked. `target` is empty if it is not known.
  virtual void unreadable(const std::string& name, std::string_view target,
                          const std::string& reason) = 0;
};

// Throws InputError, which may name no file, if the file itself is corrupt or past a limit.
void find_code(const FileBytes& file, const std::string& name, ContainerVisitor& visitor);

}  // namespace wavesim::assembly
