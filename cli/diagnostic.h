// A finding or a gap with all that a report says about it, so that it can outlive its program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::cli {

struct MacroCall {
  std::string macro;
  std::string file;
  uint32_t line = 0;
};

// Where an instruction stands.
struct Site {
  std::string file;
  uint32_t line = 0;  // 0 in a binary.
  uint32_t column = 1;
  uint64_t address = isa::kNoAddress;
  std::string text;
  std::string kernel;
  bool inline_asm = false;
  std::optional<isa::SourceLine> source;
  std::vector<MacroCall> macros;  // Innermost first.

  // The part of `text` that names the register at stake, or else the mnemonic.
  uint32_t mark_start = 0;
  uint32_t mark_size = 0;
};

struct Diagnostic {
  isa::Finding finding;  // The sites below stand for its indices.
  std::string target;
  std::string counter;  // The target's name for finding.counter.
  Site consumer;
  std::optional<Site> producer;
  std::optional<Site> short_wait;
  std::vector<Site> path;
  std::optional<int64_t> cycles_saved;  // By following a note on needless padding.
};

struct Unread {
  Site site;
  std::string reason;
};

Diagnostic describe(const isa::Program& program, const isa::Finding& finding);
Unread describe(const isa::Program& program, const isa::Gap& gap);

// The gaps in the routines that --kernel selects. A verdict is complete only if there are none.
std::vector<isa::Gap> selected_gaps(const isa::Program& program);

// The instructions in those routines.
int64_t selected_instructions(const isa::Program& program);

// "0x1a40"
std::string hex(uint64_t number);

}  // namespace wavesim::cli
