#include "opt/region.h"

#include <algorithm>
#include <utility>

#include "analysis/effects.h"
#include "support/text.h"

namespace wavesim::opt {
namespace {

using isa::Class;
using isa::RegisterRange;

// Bit i stands for register i of `range`, which is no wider than an operand.
uint64_t overlap_mask(RegisterRange range, RegisterRange other) {
  const RegisterRange common = range.intersection(other);
  if (common.empty()) return 0;
  return ((uint64_t{1} << common.count) - 1) << (common.first - range.first);
}

struct Touch {
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t overwritten = 0;
};

Touch touch_of(const Code& code, Index at, RegisterRange range) {
  Touch touch;
  for (const isa::Operand& operand : code[at].operands()) {
    const uint64_t mask = overlap_mask(range, operand.range());
    if (mask == 0) continue;
    (operand.is_read() ? touch.read : touch.written) |= mask;
    touch.overwritten |= overlap_mask(range, analysis::overwritten_by(code[at], operand));
  }
  return touch;
}

}  // namespace

std::optional<Alu> Region::alu(Index at) const {
  if (context_.is_symbolic[at]) return std::nullopt;
  return read_alu(code()[at], target_info().alus());
}

std::optional<Access> Region::access(Index at) const {
  if (context_.is_symbolic[at] || !code()[at].is_any({Class::load, Class::store}))
    return std::nullopt;
  return read_access(code()[at], target_info().accesses(), target());
}

std::optional<Index> Region::writer_of(RegisterRange range, Index at) const {
  while (at-- > segment_.first) {
    if (code()[at].writes(range)) return at;
  }
  return std::nullopt;
}

std::optional<std::vector<Index>> Region::readers_of(RegisterRange range, Index at) const {
  std::vector<Index> readers;
  uint64_t holding = overlap_mask(range, range);
  while (holding != 0 && ++at < segment_.end) {
    const Touch touch = touch_of(code(), at, range);
    if ((touch.written & ~touch.overwritten & holding) != 0) return std::nullopt;
    if ((touch.read & holding) != 0) {
      if ((touch.read & ~holding) != 0) return std::nullopt;
      readers.push_back(at);
    }
    holding &= ~touch.overwritten;
  }
  for (unsigned i = 0; i < range.count; ++i) {
    if ((holding >> i & 1U) != 0 && live_out_[range.first + i]) return std::nullopt;
  }
  return readers;
}

bool Region::writes_are_dead(Index at, RegisterRange except) const {
  return std::ranges::all_of(code()[at].operands(), [&](const isa::Operand& operand) {
    if (operand.is_read() || operand.range() == except) return true;
    if (!is_general(operand.range()) && operand.file() != isa::RegisterFile::scc) return false;
    const std::optional<std::vector<Index>> readers = readers_of(operand.range(), at);
    return readers && readers->empty();
  });
}

bool Region::is_written(RegisterRange range, Index after, Index before) const {
  for (Index at = after + 1; at < before; ++at) {
    if (code()[at].writes(range)) return true;
  }
  return false;
}

bool Region::is_read(RegisterRange range, Index after, Index before) const {
  for (Index at = after + 1; at < before; ++at) {
    if (code()[at].reads(range)) return true;
  }
  return false;
}

Encoded Region::encode(const Alu& alu) const {
  Encoded encoded{"", "an operand cannot take that value"};
  for (std::string& text : spellings_of(alu)) {
    encoded = target_info().accept(std::move(text));
    if (encoded) break;
  }
  return encoded;
}

Encoded Region::encode(const Access& access) const {
  if (!offsets_fit(access, target())) return {"", "the offset does not fit the instruction"};
  Encoded encoded = target_info().accept(spell(access, target()));
  const bool may_replay = target().may_replay() && access.shape.path != Path::lds;
  if (encoded && may_replay && !access.shape.stores && access.data.range.count > 1 &&
      target_info().decode(encoded.text).reads(access.data.range)) {
    return {"", "the load would overwrite its own address, which XNACK may need again"};
  }
  return encoded;
}

Cost Region::cost_with(const std::vector<Change>& changes, Segment window) const {
  std::vector<isa::Instruction> instructions;
  std::vector<std::string_view> texts;
  for (Index at = window.first; at < window.end; ++at) {
    const auto change = std::ranges::find(changes, at, &Change::at);
    const std::string_view text = change != changes.end() ? change->after : code().text(at);
    if (text.empty() || code()[at].is_any({Class::branch, Class::jump, Class::call})) continue;
    instructions.push_back(change != changes.end() ? target_info().decode(text) : code()[at]);
    texts.push_back(text);
  }
  return target_info().measure(std::move(instructions), texts);
}

std::optional<std::string> Region::cost_increase(const std::vector<Change>& changes) const {
  constexpr Index kMargin = 24;  // Longer than any wait that is counted in instructions.
  const Index first = std::max(changes.front().at, segment_.first + kMargin) - kMargin;
  const Segment window = {first, std::min(changes.back().at + 1 + kMargin, segment_.end)};
  const Cost before = cost_with({}, window);
  const Cost after = cost_with(changes, window);
  if (after.cycles > before.cycles) {
    return cat("the block would take ", counted(after.cycles - before.cycles, "cycle"), " longer");
  }
  if (after.bytes > before.bytes) {
    return cat("the code would grow by ", after.bytes - before.bytes, " bytes");
  }
  return std::nullopt;
}

bool Region::propose(std::string_view rule, std::vector<Change> changes) {
  const Index at = changes.front().at;
  const Index other = changes[changes.size() > 1 ? 1 : 0].at;
  if (std::ranges::any_of(changes, [&](const Change& c) { return context_.pinned[c.at]; })) {
    return false;
  }
  std::ranges::sort(changes, {}, &Change::at);
  if (const std::optional<std::string> increase = cost_increase(changes)) {
    note_near_miss(std::min(at, other), std::max(at, other), *increase);
    return false;
  }
  for (Change& change : changes) {
    change.before = code().text(change.at);
    const bool is_removed = change.after.empty();
    context_.code.replace(change.at,
                          is_removed ? isa::Instruction{} : target_info().decode(change.after),
                          change.after);
  }
  context_.rewrites.push_back({pass_, rule, std::min(at, other), std::move(changes)});
  return true;
}

void Region::note_near_miss(Index at, Index other, std::string_view reason) {
  near_misses_.push_back({pass_, at, other, std::string(reason)});
}

void Region::begin_pass(std::string_view name) {
  pass_ = name;
  std::erase_if(near_misses_, [name](const NearMiss& miss) { return miss.pass == name; });
}

}  // namespace wavesim::opt
