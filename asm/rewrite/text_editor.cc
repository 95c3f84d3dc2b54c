#include "asm/rewrite/text_editor.h"

#include <algorithm>

#include "asm/text/lines.h"
#include "asm/text/listing_lines.h"
#include "support/text.h"

namespace wavesim::assembly {

using isa::Index;

InputError cannot_edit(const Program& program, Index at, std::string_view reason) {
  const std::string_view advice =
      program.files[0].ends_with(kExpandedSuffix)
          ? "no labels can stand for that distance, so make the change by hand and adjust it"
          : "use --expand to get flat, labelled assembly that can be edited";
  return {program.file_of(at), program.places[at].line,
          cat("nothing was written: a change at `", program.places[at].text, "` ", reason, "; ",
              advice)};
}

TextEditor::TextEditor(const Input& input) : program_(input.program), text_(*input.text) {
  LineReader reader(text_);
  line_end_ = reader.line_end();
  for (Line line; reader.next(line);) {
    lines_.push_back(
        {static_cast<uint32_t>(line.whole.data() - text_.data()), line.starts_in_comment});
  }
  lines_.push_back({static_cast<uint32_t>(text_.size()), false});
}

// The line that an instruction stands on or, in a macro, that the outermost call does.
TextEditor::Anchor TextEditor::anchor_of(Index at) const {
  const Place& place = program_.places[at];
  Anchor anchor{place.file, place.line};
  for (uint32_t call = place.expansion; call != isa::kNoIndex;
       call = program_.expansions[call].parent) {
    anchor = {program_.expansions[call].file, program_.expansions[call].line};
  }
  return anchor;
}

TextEditor::Statement TextEditor::statement_of(Index at) const {
  const Anchor anchor = anchor_of(at);
  if (anchor.file != 0 || anchor.line == 0 || anchor.line >= lines_.size()) {
    throw cannot_edit(program_, at, "would fall in an included file");
  }
  const LineStart start = lines_[anchor.line - 1];
  const size_t next_line = lines_[anchor.line].offset;
  LineReader reader(view(start.offset, next_line), start.in_comment);
  Line line;
  reader.next(line);
  const std::string_view statement = without_labels(line.code);
  if (statement.empty()) throw cannot_edit(program_, at, "has no line of its own");
  const size_t first = start.offset + line.offset_of(statement);
  const size_t end = first + statement.size();
  const bool is_note = parse_addressed_encoding(line.comment).size != 0 ||
                       parse_bare_encoding(line.comment).size != 0;
  return {.line = start.offset,
          .first = first,
          .end = end,
          .next_line = next_line,
          .shares_line = start.in_comment || statement.size() != line.code.size(),
          .opens_comment = line.ends_in_comment,
          .has_remark = !is_note && !trim(view(end, start.offset + line.whole.size())).empty()};
}

// The statement of an instruction that has it to itself.
TextEditor::Statement TextEditor::own_statement(Index at) const {
  const bool shares_anchor = (at > 0 && anchor_of(at - 1) == anchor_of(at)) ||
                             (at + 1 < program_.size() && anchor_of(at + 1) == anchor_of(at));
  if (program_.places[at].expansion != isa::kNoIndex) {
    throw cannot_edit(program_, at, "would fall inside a macro expansion");
  }
  if (shares_anchor) throw cannot_edit(program_, at, "would fall inside a line of raw words");
  return statement_of(at);
}

std::string TextEditor::indent_of(const Statement& statement) const {
  std::string indent(view(statement.line, statement.first));
  std::ranges::replace_if(indent, [](char c) { return c != '\t'; }, ' ');
  return indent;
}

void TextEditor::insert_before(Index at, std::string_view text, bool is_label) {
  if (at > 0 && anchor_of(at - 1) == anchor_of(at)) {
    throw cannot_edit(program_, at,
                      program_.places[at].expansion != isa::kNoIndex
                          ? "would fall inside a macro expansion"
                          : "would fall inside a line of raw words");
  }
  const Statement statement = statement_of(at);
  const std::string indent = indent_of(statement);
  if (statement.shares_line) {
    splices_.push_back({statement.first, statement.first, cat(text, line_end_, indent)});
  } else {
    splices_.push_back(
        {statement.line, statement.line, cat(is_label ? "" : indent, text, line_end_)});
  }
}

void TextEditor::insert_after(Index at, std::string_view text, bool is_label) {
  const Index next = at + 1;
  // A .rept or a run of raw words may go on for more lines, so go by what comes next.
  const bool may_span_lines =
      program_.places[at].expansion != isa::kNoIndex || is_data(statement_of(at));
  if (may_span_lines && next < program_.size() &&
      (anchor_of(next) == anchor_of(at) ||
       !std::ranges::binary_search(program_.labels, next, {}, &Label::at))) {
    return insert_before(next, text, is_label);
  }
  const Statement statement = statement_of(at);
  const std::string line = cat(is_label ? "" : indent_of(statement), text);
  const bool has_line_end = contains("\r\n", view(statement.next_line - 1, statement.next_line));
  if (has_line_end && !statement.opens_comment) {
    splices_.push_back({statement.next_line, statement.next_line, cat(line, line_end_)});
  } else {
    const size_t end = statement.opens_comment ? statement.end : statement.next_line;
    splices_.push_back({end, end, cat(line_end_, line)});
  }
}

void TextEditor::remove(Index at) {
  const Statement statement = own_statement(at);
  if (statement.shares_line || statement.has_remark) {
    splices_.push_back({statement.first, statement.end, ""});
  } else {
    splices_.push_back({statement.line, statement.next_line, ""});
  }
}

void TextEditor::apply(const Edit& edit) {
  switch (edit.kind) {
    case Edit::Kind::insert_before: return insert_before(edit.at, edit.text);
    case Edit::Kind::insert_after: return insert_after(edit.at, edit.text);
    case Edit::Kind::remove: return remove(edit.at);
    case Edit::Kind::replace: {
      const Statement statement = own_statement(edit.at);
      splices_.push_back({statement.first, statement.end, edit.text});
    }
  }
}

void TextEditor::replace_last_operand(Index at, std::string_view operand) {
  const Statement statement = own_statement(at);
  const std::string_view text =
      is_data(statement) ? program_.places[at].text : view(statement.first, statement.end);
  splices_.push_back({statement.first, statement.end, with_last_operand(text, operand)});
}

void TextEditor::add_label(Index at, std::string_view name) {
  if (at == program_.size()) return add_label_after(at - 1, name);
  insert_before(at, cat(name, ':'), true);
}

void TextEditor::add_label_after(Index at, std::string_view name) {
  insert_after(at, cat(name, ':'), true);
}

std::string TextEditor::result() && {
  std::ranges::stable_sort(splices_, {},
                           [](const Splice& one) { return std::pair(one.first, one.end); });
  std::string edited;
  edited.reserve(text_.size());
  size_t copied = 0;
  for (const Splice& splice : splices_) {
    edited.append(view(copied, std::max(copied, splice.first))).append(splice.text);
    copied = std::max(copied, splice.end);
  }
  return edited.append(text_.substr(copied));
}

}  // namespace wavesim::assembly
