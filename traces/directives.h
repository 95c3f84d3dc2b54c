// What the assembler's directives mean to a reader of code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/syntax.h"

namespace wavesim::traces {

enum class Directive : uint8_t {
  unknown,
  ignored,
  expands,  // The macro language, which takes the assembler.
  data,     // .long, .byte, .ascii
  fill,
  skip,
  align,  // To a number of bytes.
  align_to_power,
  set,
  section,
  type,
  global,
  kernel,  // Names one.
  target,
  block,  // Opens lines that are not assembly: metadata or a kernel descriptor.
  file,
  loc,
  end,
};

// `name` has its dot, and is in either letter case.
Directive classify_directive(std::string_view name);

// The value of an argument; none if it is absent, malformed or not yet known.
std::optional<int64_t> integer_argument(std::string_view arguments, size_t position,
                                        const isa::Symbols* symbols = nullptr);

// s_nop 0 and s_code_end.
inline constexpr uint32_t kNopWord = 0xbf800000;
inline constexpr uint32_t kCodeEndWord = 0xbf9f0000;

// Whether a .fill with these arguments lays down the words that pad the end of a code section.
bool fills_with_padding(std::string_view arguments, bool follows_alignment);

// Follows switches between sections.
class Sections {
 public:
  void apply(std::string_view directive, std::string_view arguments);
  bool in_code() const { return state_.current.holds_code; }
  const std::string& name() const { return state_.current.name; }

 private:
  struct Section {
    std::string name = ".text";
    bool holds_code = true;
  };
  struct State {
    Section current;
    Section previous;
  };

  State state_;
  std::vector<State> pushed_;
};

}  // namespace wavesim::traces
