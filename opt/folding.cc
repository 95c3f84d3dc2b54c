#include "opt/folding.h"

#include <algorithm>

#include "opt/known_values.h"

namespace wavesim::opt {
namespace {

using isa::RegisterRange;

// Puts `value` where `source` names `result` or a part of it.
bool substitute(Value& source, RegisterRange result, Value value) {
  if (!source.range.overlaps(result)) return true;
  if (source.range.intersection(result) != source.range) return false;
  const int skipped = source.range.first - result.first;
  if (!value.constant) {
    value.range = {static_cast<uint16_t>(value.range.first + skipped), source.range.count};
  } else if (skipped != 0) {
    value.constant = (*value.constant & kSignBit) != 0 ? ~0U : 0U;
  }
  // The sign of an f64 is not that of its low dword.
  if (source.range.count != 1 && value.constant && source.has_modifiers()) return false;
  source = with_modifiers_of(source, value);
  return true;
}

Encoded substitute_in(const Region& region, Index at, RegisterRange result, const Value& value) {
  if (std::optional<Alu> alu = region.alu(at)) {
    for (Value& source : alu->sources) {
      if (!substitute(source, result, value)) return {};
    }
    return region.encode(simplified(region, at, *alu).value_or(*alu));
  }
  std::optional<Access> access = region.access(at);
  if (!access || access->shape.path == Path::image || value.constant || value.has_modifiers() ||
      value.range.file() != result.file()) {
    return {};
  }
  for (Value* source : access->sources()) {
    if (!substitute(*source, result, value)) return {};
  }
  return region.encode(*access);
}

// Padding may be there to keep a write from coming too early.
bool has_padding_between(const Region& region, Index after, Index before) {
  using isa::Class;
  for (Index at = after + 1; at < before; ++at) {
    if (region[at].is_any({Class::nop, Class::v_nop}) || !region[at].waits.empty()) return true;
  }
  return false;
}

}  // namespace

std::optional<std::vector<Index>> readers_that_can_absorb(const Region& region, Index at,
                                                          const Alu& alu) {
  const RegisterRange result = alu.result.range;
  if (!is_general(result)) return std::nullopt;
  std::optional<std::vector<Index>> readers = region.readers_of(result, at);
  if (!readers || readers->empty() || !region.writes_are_dead(at, result)) return std::nullopt;
  const bool sources_last = std::ranges::all_of(alu.sources, [&](const Value& source) {
    return source.constant ||
           (is_general(source.range) && !region.is_written(source.range, at, readers->back()));
  });
  return sources_last ? readers : std::nullopt;
}

std::optional<SoleUse> sole_use(const Region& region, Index at, const Alu& alu) {
  const std::optional<std::vector<Index>> readers = readers_that_can_absorb(region, at, alu);
  if (!readers || readers->size() != 1) return std::nullopt;
  const std::optional<Alu> reader = region.alu(readers->front());
  if (!reader) return std::nullopt;
  const auto reads_it = [&](const Value& value) { return value.range.overlaps(alu.result.range); };
  const auto source = std::ranges::find_if(reader->sources, reads_it);
  if (std::ranges::count_if(reader->sources, reads_it) != 1 || source->range != alu.result.range) {
    return std::nullopt;
  }
  return SoleUse{readers->front(), *reader, static_cast<size_t>(source - reader->sources.begin())};
}

bool forward(Region& region, Index at, const Alu& alu, const Value& value, std::string_view rule) {
  const std::optional<std::vector<Index>> readers = readers_that_can_absorb(region, at, alu);
  if (!readers) return false;
  std::vector<Change> changes = {{at}};
  for (const Index reader : *readers) {
    Encoded encoded = substitute_in(region, reader, alu.result.range, value);
    if (!encoded) {
      if (!encoded.fault.empty()) region.note_near_miss(at, reader, encoded.fault);
      return false;
    }
    changes.push_back({reader, std::move(encoded.text)});
  }
  return region.propose(rule, std::move(changes));
}

std::optional<SoleReader> hoistable_reader(const Region& region, Index at, const Alu& alu) {
  if (!is_general(alu.result.range)) return std::nullopt;
  const std::optional<std::vector<Index>> readers = region.readers_of(alu.result.range, at);
  if (!readers || readers->size() != 1) return std::nullopt;
  const Index next = readers->front();
  const std::optional<Alu> reader = region.alu(next);
  if (!reader) return std::nullopt;
  const RegisterRange result = reader->result.range;
  if (!is_general(result) || result.overlaps(alu.carry.range) || region.is_read(result, at, next) ||
      region.is_written(result, at, next) ||
      (result != alu.result.range && has_padding_between(region, at, next))) {
    return std::nullopt;
  }
  return SoleReader{next, *reader};
}

bool join(Region& region, Index at, const Alu& joined, Index removed, std::string_view rule) {
  Encoded encoded = region.encode(joined);
  if (encoded) return region.propose(rule, {{at, std::move(encoded.text)}, {removed}});
  region.note_near_miss(std::min(at, removed), std::max(at, removed), encoded.fault);
  return false;
}

}  // namespace wavesim::opt
