// What the assembler's directives mean to a reader of code.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/syntax.h"

namespace wavesim::assembly {

struct SectionId {
  uint32_t number = 0;  // In order of first mention.
  int64_t subsection = 0;

  auto operator<=>(const SectionId&) const = default;
};

enum class Directive : uint8_t {
  unknown,
  ignored,
  later,    // Of an LLVM after 22, and with no bearing on the code.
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

// Empty if it is left out, as the second is in "4,,8".
std::string_view argument_at(std::string_view arguments, size_t position);

// The value of an argument; none if it is absent, malformed or not yet known.
std::optional<int64_t> integer_argument(std::string_view arguments, size_t position,
                                        const isa::Symbols* symbols = nullptr);

// The bytes that a data directive lays down, as llvm-mc and llvm-objdump print one.
std::optional<uint32_t> size_of_data(std::string_view name, std::string_view arguments);

// s_nop 0 and s_code_end.
inline constexpr uint32_t kNopWord = 0xbf800000;
inline constexpr uint32_t kCodeEndWord = 0xbf9f0000;

// The word that a fill of `width` bytes with `value` repeats, where that is plain.
std::optional<uint32_t> filled_word(int64_t value, int64_t width);

// Follows switches between sections.
class Sections {
 public:
  // Returns false for a subsection whose number has no value.
  bool apply(std::string_view directive, std::string_view arguments,
             const isa::Symbols* symbols = nullptr);
  bool in_code() const { return sections_[state_.current.number].holds_code; }
  const std::string& name() const { return sections_[state_.current.number].name; }
  SectionId current() const { return state_.current; }

 private:
  struct Section {
    std::string name;
    bool holds_code = false;
  };
  struct State {
    SectionId current;
    SectionId previous;
  };

  uint32_t number_of(std::string_view name, std::span<const std::string_view> attributes);

  std::map<std::string, uint32_t> numbers_ = {{".text", 0}};
  std::vector<Section> sections_ = {{".text", true}};
  State state_;
  std::vector<State> pushed_;
};

}  // namespace wavesim::assembly
