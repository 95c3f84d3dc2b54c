#include "traces/rewrite.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "isa/address_values.h"
#include "isa/text.h"
#include "traces/branches.h"
#include "traces/lines.h"
#include "traces/load.h"
#include "traces/spans.h"
#include "traces/text_editor.h"

namespace wavesim::traces {
namespace {

using isa::Class;
using isa::Index;
using isa::kNoIndex;

class Rewriter {
 public:
  Rewriter(const Input& before, const isa::Draft& draft)
      : before_(before),
        original_(before.program),
        draft_(draft),
        wanted_(draft.program()),
        edits_(draft.edits()),
        positions_(draft),
        layout_(assembled_layout(original_, before.fillers)) {}

  // Distances depend on sizes and alignment, which are surest when read from the new text. So they
  // are set in a second round.
  Input run() const {
    TextEditor editor(before_);
    for (const isa::Edit& edit : edits_) editor.apply(edit);
    Input after = read_back(std::move(editor).result());
    const isa::CodeLayout layout = assembled_layout(after.program, after.fillers);
    check_pc_offsets(layout);
    if (std::optional<std::string> text = retarget_branches(after, layout))
      after = read_back(std::move(*text));
    check_control_flow(after.program);
    return after;
  }

 private:
  // Blames the last edit at or before an instruction of the original.
  [[noreturn]] void refuse(Index near, std::string_view reason) const {
    const auto edit = std::ranges::upper_bound(edits_, near, {}, &isa::Edit::at);
    throw cannot_edit(original_, edit == edits_.begin() ? edit->at : edit[-1].at, reason);
  }

  Input read_back(std::string text) const {
    LoadOptions options = before_.options;
    options.target = original_.target;
    Input after = load_text(std::move(text), before_.name(), options);
    after.options = before_.options;
    const auto [wanted, found] = std::ranges::mismatch(
        wanted_.code, after.program.code, {}, &isa::Instruction::opcode, &isa::Instruction::opcode);
    if (wanted != wanted_.code.end() || found != after.program.code.end()) {
      const Index at = std::min<Index>(wanted - wanted_.code.begin(), wanted_.size() - 1);
      refuse(draft_.origin_of(at), "would change what the rest of the text expands to");
    }
    return after;
  }

  // How far a byte of the original has moved. A base that an instruction gave stays with that one.
  int64_t moved(int64_t offset, bool is_base, const isa::CodeLayout& from,
                const isa::CodeLayout& to) const {
    if (offset < 0) return 0;
    const Index at = from.first_from(offset);
    const bool follows_getpc = is_base && at > 0 && positions_.own(at - 1) != kNoIndex &&
                               original_.code[at - 1].is_any({Class::getpc, Class::call});
    if (follows_getpc)
      return to.offset_of(positions_.own(at - 1)) + original_.code[at - 1].size -
             layout_.offset_of(at);
    return to.offset_of(positions_.start(at)) - layout_.offset_of(at);
  }

  void check_pc_offsets(const isa::CodeLayout& after) const {
    const isa::CodeLayout layout = traced_layout(before_);
    for (const isa::PcOffset& offset : isa::find_pc_offsets(original_, layout)) {
      if (moved(offset.from, true, layout, after) == moved(offset.to, false, layout, after))
        continue;
      const isa::Place& place = original_.places[offset.literal];
      refuse(layout.first_from(std::max(offset.from, offset.to)),
             isa::cat("would break the literal offset from the PC in `", place.text, "` at line ",
                      place.line));
    }
  }

  std::optional<std::string> retarget_branches(const Input& after,
                                               const isa::CodeLayout& layout) const {
    std::optional<TextEditor> editor;
    for (Index at = 0; at < wanted_.size(); ++at) {
      const isa::Instruction& branch = after.program.code[at];
      if (!has_numeric_target(branch, after.program.places[at].text)) continue;
      const Index origin = draft_.origin_of(at);
      const Index target = wanted_.code[at].target;
      if (target == kNoIndex) {
        throw isa::InputError(
            original_.file_of(origin), original_.places[origin].line,
            "nothing was written: this branch lands on no instruction, and a change might move it");
      }
      const int64_t bytes = layout.offset_of(target) - layout.offset_of(at);
      const int64_t old_bytes =
          layout_.offset_of(original_.code[origin].target) - layout_.offset_of(origin);
      const int64_t words = (bytes - branch.size) / 4;
      if (branch.target == target &&
          (bytes == old_bytes || words == static_cast<int16_t>(branch.immediate)))
        continue;
      if (words != static_cast<int16_t>(words)) {
        throw isa::InputError(
            original_.file_of(origin), original_.places[origin].line,
            "nothing was written: the changes would put this branch's target out of its reach");
      }
      if (!editor) editor.emplace(after);
      // A disassembler prints a backward distance without a sign.
      const bool is_unsigned = last_operand(after.program.places[at].text)[0] != '-';
      editor->replace_last_operand(at,
                                   isa::cat(is_unsigned ? static_cast<uint16_t>(words) : words));
    }
    return editor ? std::optional(std::move(*editor).result()) : std::nullopt;
  }

  void check_control_flow(const isa::Program& after) const {
    constexpr std::string_view kReason = "would change where a branch or jump lands";
    for (Index at = 0; at < wanted_.size(); ++at) {
      const Index target = wanted_.code[at].target;
      if (after.code[at].target == target) continue;
      refuse(draft_.origin_of(std::min(target, wanted_.size() - 1)), kReason);
    }
    // A return lands on what was inserted after its call, whichever side the draft puts that on.
    const auto landings = [&](const isa::Program& program) {
      std::vector<std::pair<Index, Index>> pairs;
      for (auto [from, to, origin] : program.jumps) {
        while (to < wanted_.size() && draft_.is_inserted(to)) ++to;
        pairs.emplace_back(from, to);
      }
      return pairs;
    };
    const auto wanted = landings(wanted_);
    const auto found = landings(after);
    if (wanted == found) return;
    const auto stray = std::ranges::mismatch(wanted, found).in1;
    refuse(stray == wanted.end() ? original_.size() : draft_.origin_of(stray->first), kReason);
  }

  const Input& before_;
  const isa::Program& original_;
  const isa::Draft& draft_;
  const isa::Program& wanted_;
  std::vector<isa::Edit> edits_;
  Positions positions_;
  isa::CodeLayout layout_;
};

}  // namespace

void require_text(const Input& input) {
  if (input.text != nullptr) return;
  throw isa::InputError(
      input.name(), 0,
      "a binary cannot be edited; use --expand to get flat, labelled assembly that can be");
}

Input rewrite(const Input& input, const isa::Draft& draft) {
  require_text(input);
  if (draft.edits().empty()) return input;
  isa::Draft adjusted = draft;
  adjust_spans(adjusted);
  return Rewriter(input, adjusted).run();
}

}  // namespace wavesim::traces
