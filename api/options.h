// The input and the options that several calls take. Each option is the command line's option of
// that name, and messages spell it as the command line does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"

namespace wavesim::api {

inline constexpr std::string_view kVersion = "0.1.0";

// A file, or bytes in memory.
struct Source {
  std::string path;                  // "-" is standard input.
  std::optional<std::string> bytes;  // If set, no file is read, and `path` only names them.
};

struct InputOptions {
  std::optional<std::string> target;  // "gfx942:xnack-". Needed where the code does not say.
  int wave_size = 0;                  // 0: as the code says, else the target's default.
  std::optional<Entry> entry;
  std::vector<std::string> include_dirs;
  std::vector<std::string> defsyms;  // "NAME=VALUE"
  std::vector<std::string> kernels;  // Names, with `*` and `?`. Empty: all.
  std::string llvm_bin;
};

// Which of the checks that execute a kernel --only selects. `Scope` has those of the hazard table.
struct ExecutionScope {
  bool races = true;
  bool resources = true;
};

assembly::LoadOptions load_options(const InputOptions& options);

// The one program in `source`.
assembly::Input load(const Source& source, const InputOptions& options);

// The target that the options name, with their wave size, for a call that reads no program.
isa::Target target_of(const InputOptions& options);

[[noreturn]] void refuse_number(std::string_view option, std::string_view given, int64_t least,
                                int64_t most);

// Returns `value`, or throws InputError.
int64_t in_range(std::string_view option, int64_t value, int64_t least, int64_t most);

}  // namespace wavesim::api
