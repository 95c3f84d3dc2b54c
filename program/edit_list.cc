#include "program/edit_list.h"

#include <algorithm>

#include "isa/decoder.h"
#include "program/routine_context.h"

namespace wavesim {
namespace {

using isa::Index;
using isa::Instruction;
using isa::kNoIndex;

using Kind = Edit::Kind;

// `starts` gives, for each old position, the first instruction that now runs there.
void move_references(Program& program, const std::vector<Index>& starts,
                     const std::vector<Index>& positions) {
  for (Instruction& instruction : program.code) {
    if (instruction.target != kNoIndex) instruction.target = starts[instruction.target];
  }
  for (Routine& routine : program.routines) {
    routine.first = starts[routine.first];
    routine.end = starts[routine.end];
    if (routine.preload_entry != kNoIndex) routine.preload_entry = starts[routine.preload_entry];
  }
  std::erase_if(program.routines,
                [](const Routine& routine) { return routine.first == routine.end; });
  for (Label& label : program.labels) label.at = starts[label.at];
  for (Gap& gap : program.gaps) gap.at = positions[gap.at];
  for (Jump& jump : program.jumps) {
    jump = {positions[jump.from], starts[jump.to],
            jump.origin == kNoIndex ? kNoIndex : positions[jump.origin]};
  }
}

}  // namespace

void EditList::apply(std::vector<Edit> edits) {
  if (edits.empty()) return;
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.at, edit.kind); });
  const Program& old = program();
  Program next{.target = old.target,
               .routines = old.routines,
               .labels = old.labels,
               .jumps = old.jumps,
               .gaps = old.gaps,
               .files = old.files,
               .sources = old.sources,
               .expansions = old.expansions,
               .storage = old.storage};
  next.code.reserve(old.size() + edits.size());
  next.places.reserve(old.size() + edits.size());
  std::vector<Lineage> lineage;
  std::vector<Index> starts;
  std::vector<Index> positions;
  isa::Decoder decoder(old.target);

  auto edit = edits.begin();
  for (Index at = 0; at < old.size(); ++at) {
    const Lineage own = lineage_.empty() ? Lineage{at, Kind::replace} : lineage_[at];
    const auto is_next = [&](Kind kind) {
      return edit != edits.end() && edit->at == at && edit->kind == kind;
    };
    const auto keep = [&](Kind kind) {
      next.code.push_back(old.code[at]);
      next.places.push_back(old.places[at]);
      if (kind != Kind::replace) next.places.back().pinned = false;
      lineage.push_back({own.origin, is_inserted(at) ? own.kind : kind});
    };
    const auto write_next_edit = [&] {
      next.places.back().text = next.keep(std::move((edit++)->text));
      next.code.back() = decoder.decode(next.places.back().text);
    };

    starts.push_back(next.size());
    while (is_next(Kind::insert_before)) {
      keep(Kind::insert_before);
      write_next_edit();
    }
    positions.push_back(next.size());
    keep(Kind::replace);
    while (is_next(Kind::replace)) {
      write_next_edit();
      next.code.back().target = old.code[at].target;
    }
    if (is_next(Kind::remove)) {
      next.code.pop_back();
      next.places.pop_back();
      lineage.pop_back();
      while (is_next(Kind::remove)) ++edit;
    }
    while (is_next(Kind::insert_after)) {
      keep(Kind::insert_after);
      write_next_edit();
    }
  }
  starts.push_back(next.size());
  move_references(next, starts, positions);
  apply_routine_context(next);
  edited_ = std::move(next);
  lineage_ = std::move(lineage);
  is_edited_ = true;
}

std::vector<Edit> EditList::edits() const {
  std::vector<Edit> edits;
  if (!is_edited_) return edits;
  Index at = 0;
  for (Index origin = 0; origin < original_->size(); ++origin) {
    bool is_kept = false;
    for (; at < edited_.size() && lineage_[at].origin == origin; ++at) {
      const std::string_view text = edited_.places[at].text;
      is_kept |= !is_inserted(at);
      if (is_inserted(at) || text != original_->places[origin].text) {
        edits.push_back({lineage_[at].kind, origin, std::string(text)});
      }
    }
    if (!is_kept) edits.push_back({Kind::remove, origin, ""});
  }
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.at, edit.kind); });
  return edits;
}

}  // namespace wavesim
