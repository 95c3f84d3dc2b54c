// Takes the instructions, labels and fillers of a text in order, and makes an Input of them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/program_builder.h"
#include "traces/branches.h"
#include "traces/input.h"
#include "traces/listing_lines.h"
#include "traces/text_reader.h"

namespace wavesim::traces {

// Adding throws InputError past the limits on a program's size.
class CodeCollector {
 public:
  explicit CodeCollector(const Text& text);

  isa::Program& program() { return builder_.program(); }
  std::string_view keep(std::string text) { return program().keep(std::move(text)); }

  // Whether control may run on to what is added next, padding apart.
  bool is_reached() const { return is_reached_; }

  void add_label(std::string_view name, uint32_t line);
  void add_instruction(const isa::Place& place, const EncodingNote& note,
                       const isa::Symbols& symbols);
  void note_symbol_change() { builder_.forget_texts(); }
  void add_unknown(const isa::Place& place, std::string reason);
  void add_filler(uint32_t bytes, uint32_t alignment);

  // For a line that stands for further copies of the last instruction.
  void repeat_last(uint64_t count, uint32_t line);

  // For a listing's "...": filler, up to the address of the next instruction.
  void skip_to_next_address() { is_skipping_ = true; }

  Input finish(const Declarations& declarations, const LoadOptions& options) &&;

 private:
  [[noreturn]] void refuse_size(uint32_t line, std::string_view things);
  void make_room(const isa::Place& place);

  isa::ProgramBuilder builder_;
  std::vector<Filler> fillers_;
  std::vector<NumericBranch> numeric_branches_;
  bool is_reached_ = false;
  bool is_skipping_ = false;
  bool reads_pc_ = false;
};

}  // namespace wavesim::traces
