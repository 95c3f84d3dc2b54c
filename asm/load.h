// Files to programs. The form of a file is recognised by its content.
// Everything here throws InputError, with the file's name, on input that cannot be used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "asm/input.h"

namespace wavesim::assembly {

// The one program of a file; "-" is standard input. It is an error if the options leave several.
Input load_file(const std::string& path, const LoadOptions& options = {});

// The same for bytes in memory, text or binary. Messages call them `name`.
Input load_text(std::string bytes, const std::string& name, const LoadOptions& options = {});

// One program of a file: a text, or a code object. GPU code that cannot be read, such as bitcode,
// is a part too, and to load it throws the reason.
struct Part {
  std::string name;             // "k.s", "libfoo.so[12:gfx90a:xnack-]" or "foo.whl(foo/k.hsaco)".
  std::string target;           // Of a code object. That of a text is not known until it is loaded.
  uint64_t size = 0;            // In bytes, as a measure of the work to load it.
  bool is_text_member = false;  // Of an archive.
};

// An open file. A binary is mapped and only its headers are read, so opening is cheap, and memory
// follows the parts that are loaded at one time. Copies share the file; any thread may use one.
class InputFile {
 public:
  // Throws NoCode for a binary file of another kind, and NothingSelected where --target or
  // --kernel leaves no part.
  InputFile(const std::string& path, const LoadOptions& options);
  InputFile(std::string bytes, const std::string& name, const LoadOptions& options);

  // In file order, and never empty.
  const std::vector<Part>& parts() const;

  // The names of a part's selected kernels. A code object is not disassembled for this.
  std::vector<std::string> kernels(size_t part) const;

  // For a text, this is what throws NoCode or NothingSelected. A code object comes without its
  // source lines, as most have nothing to report; see debug_lines.h.
  Input load(size_t part) const;

 private:
  class Contents;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace wavesim::assembly
