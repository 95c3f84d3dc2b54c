// Decoded code, with where each instruction came from.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/instruction.h"
#include "isa/target.h"

namespace wavesim {

inline constexpr uint64_t kNoAddress = std::numeric_limits<uint64_t>::max();

// Where an instruction stands in the user's input.
struct Place {
  std::string_view text;  // Without label and comment; lives in Program::storage.
  uint64_t address = kNoAddress;
  uint32_t line = 0;                   // From 1; 0 in a binary.
  uint32_t source = isa::kNoIndex;     // Into Program::sources: the line it was compiled from.
  uint32_t expansion = isa::kNoIndex;  // Into Program::expansions: the macro call it came from.
  uint16_t file = 0;                   // Into Program::files.
  uint16_t column : 13 = 1;            // Of the first character of `text`, from 1.
  bool inline_asm : 1 = false;
  bool is_alignment : 1 = false;  // An s_nop that the assembler adds.

  // No rewrite may remove or replace it: another build of the text, a symbol in it or an offset
  // that spans it counts on it as it is written.
  bool pinned : 1 = false;

  static constexpr size_t kMaxColumn = (1 << 13) - 1;
};

// A line of HIP, OpenCL or Triton, from .loc or debug information.
struct SourceLine {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

struct Expansion {
  std::string macro;
  uint16_t file = 0;  // Of the call.
  uint32_t line = 0;
  uint32_t parent = isa::kNoIndex;
};

// What is known about the wave when a routine starts.
enum class Entry : uint8_t { kernel, function };

// A kernel or function. Routines are in order and cover the whole program.
struct Routine {
  std::string name;
  isa::Index first = 0;
  isa::Index end = 0;
  Entry entry = Entry::kernel;
  int wave_size = 0;     // While building, 0 stands for the target's.
  bool selected = true;  // False if --kernel leaves it out: nothing in it is reported.

  // Where a kernel starts when firmware has preloaded its arguments.
  isa::Index preload_entry = isa::kNoIndex;
};

struct Label {
  std::string name;
  isa::Index at = 0;
};

// A resolved call, return or jump through a register. One instruction may have several.
struct Jump {
  isa::Index from = 0;
  isa::Index to = 0;
  isa::Index origin =
      isa::kNoIndex;  // What read the PC that `to` is computed from, if only one thing did.
};

// Something that could not be read or followed, so that no verdict on its routine is complete.
struct Gap {
  isa::Index at = 0;
  std::string reason;
};

struct Program {
  isa::Target target;
  std::vector<isa::Instruction> code;
  std::vector<Place> places;  // One for each instruction.
  std::vector<Routine> routines;
  std::vector<Label> labels;  // In order of position.
  std::vector<Jump> jumps;    // In order of `from`.
  std::vector<Gap> gaps;
  std::vector<std::string> files;
  std::vector<SourceLine> sources;
  std::vector<Expansion> expansions;
  std::vector<std::shared_ptr<const std::string>> storage;

  isa::Index size() const { return static_cast<isa::Index>(code.size()); }
  const Routine& routine_of(isa::Index at) const;
  const std::string& file_of(isa::Index at) const { return files[places[at].file]; }

  // Keeps `text` alive for as long as any copy of the program.
  std::string_view keep(std::string text);
};

}  // namespace wavesim
