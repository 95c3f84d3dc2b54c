// What a text says about its code: source lines, inline assembly, and kernel metadata.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "asm/routines.h"
#include "asm/text/lines.h"
#include "program/program.h"

namespace wavesim::assembly {

// Follows .file, .loc and comments, to give each instruction its source line.
class SourceTracker {
 public:
  void read_file_directive(std::string_view arguments);
  void read_loc_directive(std::string_view arguments);
  void set_line(SourceLine line);
  void forget_line() { set_line({}); }

  // Takes note of ;;#ASMSTART and ;;#ASMEND.
  void read_comment(std::string_view comment);

  void annotate(Place& place, Program& program);

 private:
  struct Position {
    uint64_t file = 0;
    uint32_t line = 0;
    uint32_t column = 0;

    auto operator<=>(const Position&) const = default;
  };

  std::map<uint64_t, std::string> files_;
  std::map<std::string, uint64_t, std::less<>> named_files_;
  std::map<Position, uint32_t> sources_;
  Position position_;
  bool has_moved_ = false;
  uint32_t source_ = isa::kNoIndex;
  bool in_inline_asm_ = false;
};

// The directive that closes a block of metadata or a kernel descriptor.
std::string block_end(std::string_view opening);

// Reads such a block up to its end, and declares the kernels that it tells of. `subject` is the one
// that a descriptor is for. Returns false if the text ends first.
bool read_block(LineReader& lines, std::string_view opening, std::string_view subject,
                Declarations& declarations, const isa::Symbols* symbols = nullptr);

}  // namespace wavesim::assembly
