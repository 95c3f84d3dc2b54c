// Removes moves: their readers take the source, or the source is computed in the right place.
#include "opt/folding.h"
#include "opt/passes.h"

namespace wavesim::opt {
namespace {

// Moving VCC onto itself refreshes vccz, and moving a VGPR onto itself is padding on RDNA.
bool is_idle(const Region& region, const Alu& move) {
  const isa::RegisterFile file = move.result.range.file();
  return move.result == move.sources[0] && is_general(move.result.range) &&
         file != isa::RegisterFile::vcc && !(move.result.is_vgpr() && region.target().is_rdna());
}

bool is_repeated(const Region& region, Index at, const Alu& move) {
  const Value& source = move.sources[0];
  const isa::RegisterRange result = move.result.range;
  if (!is_general(result) || result.file() == isa::RegisterFile::vcc ||
      source.range.overlaps(result) || !(source.constant || is_general(source.range))) {
    return false;
  }
  const std::optional<Index> writer = region.writer_of(result, at);
  const std::optional<Alu> earlier = writer ? region.alu(*writer) : std::nullopt;
  return earlier && earlier->is(Operation::move) && earlier->result == move.result &&
         earlier->sources[0] == source && !region.is_written(source.range, *writer, at);
}

bool remove_move(Region& region, Index at, const Alu& move) {
  if (is_idle(region, move) || is_repeated(region, at, move)) {
    return region.propose("idle-move", {{at}});
  }
  const Value& source = move.sources[0];
  return !source.constant && source != move.result && forward(region, at, move, source, "copy");
}

void coalesce(Region& region, Index at, Alu alu) {
  const std::optional<SoleReader> move = hoistable_reader(region, at, alu);
  if (!move || !move->alu.is(Operation::move) || move->alu.sources[0] != alu.result ||
      move->alu.result == alu.result || move->alu.result.is_vgpr() != alu.result.is_vgpr()) {
    return;
  }
  alu.result = move->alu.result;
  join(region, at, alu, move->at, "coalesce");
}

}  // namespace

void propagate_copies(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> alu = region.alu(at);
    if (!alu || (alu->is(Operation::move) && remove_move(region, at, *alu))) continue;
    coalesce(region, at, *alu);
  }
}

}  // namespace wavesim::opt
