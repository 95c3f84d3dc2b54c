// A program as it was read from a user's file, and the options that it was read with.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/syntax.h"
#include "program/program.h"
#include "support/error.h"

namespace wavesim::assembly {

struct LoadOptions {
  // For a file that names no target; among a library's targets, the one to read. Where a file
  // names the same chip, this can still narrow its XNACK mode.
  std::optional<isa::Target> target;
  int wave_size = 0;           // 0: as the file says, else the target's default.
  std::optional<Entry> entry;  // For code that does not say.
  std::vector<std::string> include_dirs;
  isa::Symbols symbols;
  std::vector<std::string> kernels;  // Names, with `*` and `?`. Empty: all.
  std::string llvm_bin;

  // Whether the s_nop instructions that fill an alignment are read. A rewrite leaves them out, as
  // any edit above changes their number.
  bool counts_alignment = true;
};

enum class Format : uint8_t {
  assembly,        // Read directly.
  macro_assembly,  // Macros, conditions, includes or raw words: read through llvm-mc.
  listing,         // From llvm-objdump, amdgpu-dis or CLRX.
  shader_dump,     // From RADV.
  code_object,     // An ELF file, alone or out of a bundle or library.
};

// Bytes between instructions that are not read as code: alignment and zero fill.
struct Filler {
  isa::Index before = 0;
  uint32_t bytes = 0;
  uint32_t alignment = 1;          // Applied after the bytes,
  uint32_t max_skip = UINT32_MAX;  // unless it would take more than this.
  bool is_nops = true;

  int64_t end_from(int64_t offset) const {
    offset += bytes;
    const int64_t skip = (alignment - (offset % alignment)) % alignment;
    return skip <= max_skip ? offset + skip : offset;
  }
};

// Ends the name of a program that --expand has made.
inline constexpr std::string_view kExpandedSuffix = " (expanded)";

struct Input {
  Program program;
  std::vector<Filler> fillers;               // In order.
  std::vector<isa::Index> numeric_branches;  // Those whose operand is a distance, in order.
  Format format = Format::assembly;

  // The bytes of program.files[0]; null for a code object.
  std::shared_ptr<const std::string> text;
  std::shared_ptr<const std::string> object;  // The bytes of a code object.
  LoadOptions options;

  const std::string& name() const { return program.files.front(); }
};

// A file with no AMD GPU code in it at all, which a sweep of a folder may pass over.
class NoCode : public InputError {
 public:
  using InputError::InputError;
};

// A file with code, but none for the target or the kernels that were asked for.
class NothingSelected : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace wavesim::assembly
