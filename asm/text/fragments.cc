#include "asm/text/fragments.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "asm/limits.h"

namespace wavesim::assembly {
namespace {

using isa::Index;

class Arranger {
 public:
  Arranger(ProgramBuilder& builder, const Declarations& declarations, bool counts_nops)
      : builder_(builder),
        program_(builder.program()),
        declarations_(declarations),
        counts_nops_(counts_nops) {}

  void add_section(std::span<const Fragment> fragments) {
    // The linker starts a section at the largest alignment in it.
    uint32_t alignment = 1;
    for (const Fragment& one : fragments) alignment = std::max(alignment, one.filler.alignment);
    if (size() > 0) result_.fillers.push_back({.before = size(), .alignment = alignment});
    result_.section_starts.push_back(size());
    offset_ = 0;
    is_reached_ = false;
    for (; !fragments.empty(); fragments = fragments.subspan(1)) {
      add_filler(fragments);
      add_code(fragments[0]);
    }
    if (result_.section_starts.back() == size()) result_.section_starts.pop_back();
  }

  Arrangement finish() && {
    program_.labels = std::move(labels_);
    if (std::ranges::is_sorted(result_.order)) result_.order.clear();
    if (!result_.order.empty()) builder_.rearrange(result_.order);
    return std::move(result_);
  }

 private:
  Index size() const { return static_cast<Index>(result_.order.size()); }

  std::span<Label> labels_of(const Fragment& fragment) const {
    return std::span(program_.labels)
        .subspan(fragment.first_label, fragment.end_label - fragment.first_label);
  }

  // Whether the next instruction goes on with the same kernel or function.
  bool routine_continues(std::span<const Fragment> rest) const {
    for (const Fragment& fragment : rest) {
      for (const Label& label : labels_of(fragment)) {
        if (label.at == fragment.first && declarations_.is_declared(label.name)) return false;
      }
      if (fragment.first != fragment.end) return true;
    }
    return false;
  }

  void add_filler(std::span<const Fragment> rest) {
    Filler filler = rest[0].filler;
    const int64_t bytes = filler.end_from(offset_) - offset_;
    offset_ += bytes;
    if (bytes > 0 && is_reached_ && filler.alignment > 1) {
      if (!filler.is_nops) {
        result_.order.push_back(program_.size());
        builder_
            .add_unknown(rest[0].place, "this alignment is filled with words that are not s_nop")
            .size = 0;
      } else if (counts_nops_ && routine_continues(rest)) {
        add_nops(bytes / 4, rest[0].place);
      }
    }
    filler.before = size();
    if (filler.bytes != 0 || filler.alignment > 1) result_.fillers.push_back(filler);
  }

  void add_nops(int64_t count, Place place) {
    if (count > limits::kInstructions - program_.size()) return;
    place.text = "s_nop 0";
    place.is_alignment = true;
    for (; count > 0; --count) {
      result_.order.push_back(program_.size());
      builder_.add_instruction(place);
    }
  }

  void add_code(const Fragment& fragment) {
    const Index start = size();
    result_.order.resize(start + fragment.end - fragment.first);
    std::iota(result_.order.begin() + start, result_.order.end(), fragment.first);
    for (Index at = fragment.first; at < fragment.end; ++at) offset_ += program_.code[at].size;
    if (fragment.first != fragment.end)
      is_reached_ = falls_through(program_.code[fragment.end - 1]);
    for (Label& label : labels_of(fragment)) {
      is_reached_ |= label.at == fragment.end;
      labels_.push_back({std::move(label.name), start + label.at - fragment.first});
    }
  }

  ProgramBuilder& builder_;
  Program& program_;
  const Declarations& declarations_;
  bool counts_nops_;

  Arrangement result_;
  std::vector<Label> labels_;
  int64_t offset_ = 0;       // In the section.
  bool is_reached_ = false;  // Whether control may arrive at that offset.
};

}  // namespace

Arrangement arrange(std::vector<Fragment> fragments, ProgramBuilder& builder,
                    const Declarations& declarations, bool counts_nops) {
  std::ranges::stable_sort(fragments, {}, &Fragment::section);
  Arranger arranger(builder, declarations, counts_nops);
  for (auto first = fragments.begin(); first != fragments.end();) {
    const auto end = std::find_if(first, fragments.end(), [&](const Fragment& fragment) {
      return fragment.section.number != first->section.number;
    });
    arranger.add_section({first, end});
    first = end;
  }
  return std::move(arranger).finish();
}

}  // namespace wavesim::assembly
