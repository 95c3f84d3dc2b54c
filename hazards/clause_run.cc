#include "hazards/clause_run.h"

namespace wavesim::hazards {
namespace {

using isa::Class;
using isa::Index;
using isa::Instruction;

void add_operands(const Instruction& instruction, RegisterSet& read, RegisterSet& written) {
  for (const isa::Operand& operand : instruction.operands()) {
    (operand.is_write() ? written : read).add(operand.range());
  }
}

bool is_store(const Instruction& instruction) {
  return instruction.is_any({Class::store, Class::atomic, Class::to_lds});
}

}  // namespace

bool ClauseRun::joins(Index at) const {
  return start_ != isa::kNoIndex &&
         subject_.profile(at).joins_clause.intersects(subject_.profile(start_).joins_clause);
}

void ClauseRun::extend(Index at) {
  if (subject_.profile(at).joins_clause.empty()) return close();
  if (!joins(at)) {
    start_ = at;
    first_result_ = isa::kNoIndex;
    read_ = written_ = {};
  }
  const Instruction& instruction = subject_.instruction(at);
  add_operands(instruction, read_, written_);
  if (instruction.is(Class::returns)) first_result_ = std::min(first_result_, at);
}

void ClauseRun::check(Index at, std::vector<Violation>& violations) const {
  if (!joins(at)) return;
  subject_.profile(at).joins_clause.for_each([&](size_t row) {
    const ClauseRow& clause = subject_.rules.clauses[row];
    std::optional<Violation> violation = find_fault(clause.fault, at);
    if (!violation) return;
    violation->rule = clause.rule;
    violation->consumer = at;
    violation->required = violation->remedy.wait_states = 1;
    violations.push_back(*violation);
  });
}

std::optional<Violation> ClauseRun::find_fault(ClauseFault fault, Index at) const {
  const Instruction& instruction = subject_.instruction(at);
  if (fault == ClauseFault::store_with_others) {
    if (!is_store(instruction) && !is_store(subject_.instruction(at - 1))) return std::nullopt;
    return Violation{.kind = HazardKind::order, .producer = at - 1};
  }
  if (first_result_ == isa::kNoIndex) return std::nullopt;
  if (fault == ClauseFault::store_after_result) {
    if (!is_store(instruction)) return std::nullopt;
    return Violation{.kind = HazardKind::war, .producer = first_result_};
  }
  if (fault == ClauseFault::result_overwritten) {
    if (!written_.overlaps(instruction.operand(isa::Role::dst))) return std::nullopt;
    return find_overlap(at, true);
  }
  RegisterSet read = read_;
  RegisterSet written = written_;
  add_operands(instruction, read, written);
  return read.overlaps(written) ? find_overlap(at, false) : std::nullopt;
}

// Names a member that touches a register that some member writes.
std::optional<Violation> ClauseRun::find_overlap(Index at, bool among_results) const {
  for (Index writer = at + 1; writer-- > start_;) {
    const isa::RegisterRange result = subject_.instruction(writer).operand(isa::Role::dst);
    for (Index other = start_; other < (among_results ? at : at + 1); ++other) {
      for (const isa::Operand& operand : subject_.instruction(other).operands()) {
        if (operand.is_write() != among_results || !operand.range().overlaps(result)) continue;
        const HazardKind kind = among_results    ? HazardKind::waw
                                : other > writer ? HazardKind::raw
                                                 : HazardKind::war;
        return Violation{.kind = kind,
                         .registers = operand.range().intersection(result),
                         .producer = std::min({writer, other, at - 1})};
      }
    }
  }
  return std::nullopt;
}

}  // namespace wavesim::hazards
