#include "isa/routine_context.h"

#include <bitset>
#include <span>

namespace wavesim::isa {
namespace {

void apply_wave_size(std::span<Instruction> code, int wave_size) {
  for (Instruction& instruction : code) {
    if (wave_size == 64) {
      instruction.classes.add(Class::wave64);
      continue;
    }
    for (Operand& operand : instruction.operands()) {
      const bool is_mask = operand.first == reg::kVcc || operand.first == reg::kExec;
      // s_and_saveexec_b64 and its kin keep both halves.
      if (is_mask && operand.implicit && !instruction.is(Class::salu)) operand.count = 1;
    }
  }
}

bool shifts_by_last_of_block(const Instruction& instruction) {
  if (!instruction.is(Class::shift64)) return false;
  const RegisterRange amount = instruction.operand(Role::src0);
  return amount.is_vector() && amount.first % 8 == 7;
}

void mark_shifts(std::span<Instruction> code) {
  if (std::ranges::none_of(code, shifts_by_last_of_block)) return;
  std::bitset<reg::kCount> used;
  for (const Instruction& instruction : code) {
    for (const Operand& operand : instruction.operands()) {
      if (operand.file() != RegisterFile::vgpr) continue;
      for (int number = operand.first; number < operand.range().end(); ++number) used.set(number);
    }
  }
  for (Instruction& instruction : code) {
    if (shifts_by_last_of_block(instruction) && !used[instruction.operand(Role::src0).end()]) {
      instruction.classes.add(Class::shift_at_block_end);
    }
  }
}

}  // namespace

void apply_routine_context(Program& program) {
  for (const Routine& routine : program.routines) {
    const auto code = std::span(program.code).subspan(routine.first, routine.end - routine.first);
    apply_wave_size(code, routine.wave_size);
    if (program.target.family() == Family::gfx90a) mark_shifts(code);
  }
}

}  // namespace wavesim::isa
