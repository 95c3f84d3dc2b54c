#include "hazards/wording.h"

#include <algorithm>

#include "support/text.h"

namespace wavesim::hazards {
namespace {

using isa::Class;
using isa::Role;

std::string_view matrix_operand(Role role) {
  switch (role) {
    case Role::dst: return "D";
    case Role::src0: return "A";
    case Role::src1: return "B";
    case Role::src2: return "C";
    default: return "index or scale";
  }
}

std::string explain_matrix(const Violation& violation, const Program& program) {
  const isa::Instruction& producer = program.code[violation.producer];
  const isa::Instruction& consumer = program.code[violation.consumer];
  const bool is_source = violation.kind == HazardKind::war;
  std::string text = cat("the MFMA takes ", int{producer.passes}, " passes to ",
                         is_source ? "read C in " : "write D in ",
                         name_of(producer.operand(is_source ? Role::src2 : Role::dst)));
  if (!consumer.is(Class::mfma)) return text;
  return cat(text, "; this one's ", matrix_operand(violation.role), ", ",
             name_of(consumer.operand(violation.role)), ", overlaps it in ",
             name_of(violation.registers));
}

std::string explain_counter(const Violation& violation, const Program& program) {
  const std::string_view counter = name_of(*violation.counter, program.target.family());
  if (violation.required == 0) {
    return cat("no later operation is sure to complete after it, so only ", counter,
               "(0) proves it done");
  }
  return cat("it is followed by ", counted(violation.required, "operation"),
             " in the same queue, so ", counter, '(', violation.required, ") proves it done");
}

std::string explain(const Violation& violation, const Program& program) {
  if (violation.counter) return explain_counter(violation, program);
  const bool is_matrix = violation.producer != isa::kNoIndex && !violation.registers.empty() &&
                         program.code[violation.producer].is(Class::mfma);
  return is_matrix ? explain_matrix(violation, program) : "";
}

std::string advise(const Violation& violation, const Subject& subject) {
  const Program& program = subject.program;
  const isa::Index at = violation.consumer;
  if (violation.short_wait == at - 1 && at > 0 &&
      subject.flow.block_of(at - 1) == subject.flow.block_of(at)) {
    isa::Waits merged = program.code[at - 1].waits;
    merged.tighten(violation.remedy.waits);
    return cat("tighten the wait above to `",
               join(spell_waits(merged, program.target.family()), "`, `"), '`');
  }
  if (violation.remedy.empty()) return "";
  return cat("insert `", join(spell_remedy(violation, program), "`, `"), "` ",
             violation.is_remedy_after ? "after" : "before", " this line");
}

}  // namespace

std::vector<std::string> spell_remedy(const Violation& violation, const Program& program) {
  const Remedy& remedy = violation.remedy;
  std::vector<std::string> lines = spell_waits(remedy.waits, program.target.family());
  const isa::RegisterRange source = program.code[violation.consumer].operand(Role::src0);
  const std::string operand =
      source.is_vector() ? name_of(isa::RegisterRange{source.first, 1}) : "v0";
  for (const std::string& line : remedy.lines) lines.push_back(with_operand(line, operand));
  for (std::string& nop : spell_nops(remedy.wait_states, program.target)) {
    lines.push_back(std::move(nop));
  }
  return lines;
}

Finding to_finding(const Violation& violation, const Subject& subject) {
  const Program& program = subject.program;
  // A hazard from outside the program is pinned to the start of the routine.
  const isa::Index producer = violation.producer != isa::kNoIndex
                                  ? violation.producer
                                  : program.routine_of(violation.consumer).first;
  return {.rule = violation.rule->id,
          .kind = violation.kind,
          .severity = violation.rule->severity,
          .registers = violation.registers,
          .producer = producer,
          .consumer = violation.consumer,
          .required = violation.required,
          .actual = violation.actual,
          .counter = violation.counter,
          .short_wait = violation.short_wait,
          .path = violation.path,
          .message = violation.rule->summary.empty() ? violation.rule->id : violation.rule->summary,
          .detail = explain(violation, program),
          .remedy = advise(violation, subject)};
}

}  // namespace wavesim::hazards
