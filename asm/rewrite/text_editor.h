// Changes to a text, each placed by an instruction of the program that was read from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"
#include "program/edit_list.h"

namespace wavesim::assembly {

// Says that the instruction's surroundings cannot be edited, for a reason such as "is in a macro".
InputError cannot_edit(const Program& program, isa::Index at, std::string_view reason);

// Changes at one place keep their order. They throw InputError if the text has no such place.
class TextEditor {
 public:
  // `input` has a text, and must outlive the editor.
  explicit TextEditor(const Input& input);

  void apply(const Edit& edit);
  void replace_last_operand(isa::Index at, std::string_view operand);

  // The size of the program stands for its end.
  void add_label(isa::Index at, std::string_view name);
  void add_label_after(isa::Index at, std::string_view name);

  std::string result() &&;

 private:
  // Offsets in the text.
  struct Statement {
    size_t line = 0;
    size_t first = 0;
    size_t end = 0;
    size_t next_line = 0;
    bool shares_line = false;  // With a label, or the end of a comment.
    bool opens_comment = false;
    bool has_remark = false;  // A comment that is not the instruction's encoding.
  };

  struct Splice {
    size_t first = 0;
    size_t end = 0;
    std::string text;
  };

  struct Anchor {
    uint16_t file = 0;
    uint32_t line = 0;

    bool operator==(const Anchor&) const = default;
  };

  Anchor anchor_of(isa::Index at) const;
  Statement statement_of(isa::Index at) const;
  Statement own_statement(isa::Index at) const;
  std::string_view view(size_t first, size_t end) const { return text_.substr(first, end - first); }
  std::string indent_of(const Statement& statement) const;
  bool is_data(const Statement& statement) const { return text_[statement.first] == '.'; }

  void insert_before(isa::Index at, std::string_view text, bool is_label = false);
  void insert_after(isa::Index at, std::string_view text, bool is_label = false);
  void remove(isa::Index at);

  struct LineStart {
    uint32_t offset : 31;
    bool in_comment : 1;
  };

  const Program& program_;
  std::string_view text_;
  std::string_view line_end_;
  std::vector<LineStart> lines_;  // With one more for the end.
  std::vector<Splice> splices_;
};

}  // namespace wavesim::assembly
