// The statements of a source file and of all that it includes, without comments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"

namespace wavesim::assembly {

struct Source {
  enum class Role : uint8_t {
    silent,
    emits,
    opens_body,   // .macro, .rept
    closes_body,  // .endm, .endr, .exitm
    metadata,     // Not needed to read the code, and maybe too old or too new to assemble.
    dropped,      // What the command line says in its place, or LLVM no longer takes.
  };

  struct Statement {
    std::string text;
    uint32_t line = 0;
    uint16_t file = 0;
    uint16_t column = 1;
    Role role = Role::silent;
    bool inline_asm = false;
  };

  std::vector<std::string> files;
  std::vector<Statement> statements;
};

// Puts each file in place of its .include, whether or not a condition will skip it.
// Throws InputError.
Source gather_source(std::string_view text, const std::string& name, const LoadOptions& options);

}  // namespace wavesim::assembly
