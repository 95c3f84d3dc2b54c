#include "asm/embedded_data.h"

#include <algorithm>
#include <optional>
#include <span>

#include "asm/pc_references.h"
#include "asm/routines.h"

namespace wavesim::assembly {
namespace {

using isa::Class;
using isa::Index;

class DataFinder {
 public:
  DataFinder(Input& input, const std::vector<Index>& words)
      : input_(input),
        program_(input.program),
        is_listing_(input.format != Format::assembly),
        is_code_(program_.size()) {
    for (const Routine& routine : program_.routines) {
      follow(routine.first);
      follow(routine.preload_entry);
    }
    is_reached_ = is_code_;
    if (is_listing_) return;
    for (Index at = 0; at < program_.size(); ++at) {
      if (!std::ranges::binary_search(words, at)) follow(at);
    }
  }

  void run() {
    for (Index first = 0, end = 0; first < program_.size(); first = end) {
      end = first + 1;
      if (is_code_[first]) continue;
      while (end < program_.size() && !is_code_[end] && !has_name(end)) ++end;
      if (!looks_like_code(first, end)) continue;
      for (Index at = first; at < end; ++at) follow(at);
    }
    if (has_computed_jump()) return;
    std::erase_if(program_.gaps, [&](const Gap& gap) { return !is_code_[gap.at]; });
    std::erase_if(program_.jumps, [&](const Jump& jump) { return !is_code_[jump.from]; });
    for (Index at = 0; at < program_.size(); ++at) {
      if (is_code_[at]) continue;
      program_.code[at] = {.classes = {Class::unknown, Class::end}, .size = program_.code[at].size};
      program_.places[at].pinned = true;
    }
  }

 private:
  // It may reach anything.
  bool has_computed_jump() const {
    return std::ranges::any_of(program_.gaps, [&](const Gap& gap) {
      return is_code_[gap.at] && is_computed_jump(program_, gap);
    });
  }

  void follow(Index root) {
    for (pending_ = {root}; !pending_.empty();) {
      Index at = pending_.back();
      pending_.pop_back();
      for (; at < program_.size() && !is_code_[at]; ++at) {
        is_code_[at] = true;
        const isa::Instruction& instruction = program_.code[at];
        if (instruction.target != isa::kNoIndex) pending_.push_back(instruction.target);
        if (instruction.is_any({Class::jump, Class::call})) {
          for (const Jump& jump : std::ranges::equal_range(program_.jumps, at, {}, &Jump::from)) {
            pending_.push_back(jump.to);
          }
        }
        if (!falls_through(instruction)) break;
      }
    }
  }

  auto labels_at(Index at) const {
    return std::ranges::equal_range(program_.labels, at, {}, &Label::at);
  }

  bool has_name(Index at) const {
    return !std::ranges::all_of(labels_at(at), is_temporary, &Label::name);
  }

  bool is_referenced(Index first, Index end) {
    if (!references_) references_ = find_pc_references(input_);
    const auto next = std::ranges::lower_bound(references_->targets, first);
    return next != references_->targets.end() && *next < end;
  }

  // Code that nothing is seen to reach may have a caller elsewhere. Unlike data, it is not read,
  // and it comes to an end or runs on into more of its kind. In a listing it is enough that it
  // decodes.
  bool looks_like_code(Index first, Index end) {
    const auto run = std::span(program_.code).subspan(first, end - first);
    const auto is_nop = [](const isa::Instruction& one) { return one.is(Class::nop); };
    const auto is_unknown = [](const isa::Instruction& one) { return one.is(Class::unknown); };
    if (is_listing_ && std::ranges::all_of(run, is_nop)) return true;
    if (is_referenced(first, end)) return false;
    if (!std::ranges::all_of(run, falls_through)) return true;
    if (is_listing_) return std::ranges::none_of(run, is_unknown);
    return end < program_.size() && !is_reached_[end] && labels_at(end).empty();
  }

  Input& input_;
  Program& program_;
  bool is_listing_;
  std::vector<bool> is_code_;
  std::vector<bool> is_reached_;  // From the start of a routine.
  std::vector<Index> pending_;
  std::optional<PcReferences> references_;
};

}  // namespace

void mark_embedded_data(Input& input, const std::vector<Index>& words) {
  if (input.format == Format::assembly && words.empty()) return;
  DataFinder(input, words).run();
}

}  // namespace wavesim::assembly
