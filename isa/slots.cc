#include "isa/slots.h"

#include <array>
#include <charconv>

#include "isa/register_names.h"
#include "isa/selector.h"
#include "support/text.h"

namespace wavesim::isa {
namespace {

// Both in the order of Slot::Kind.
constexpr std::string_view kKindLetters = "vasioc";
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"a VGPR", "an AGPR", "a scalar register", "a constant", "`off`", "vcc"});

Slot parse_slot(std::string_view text) {
  Slot slot;
  const std::string_view role = text.substr(0, text.find(':'));
  slot.role = find_role(role);
  if (role == "acc" || role == "merge") {
    slot.role = Role::dst;
    slot.second_role = role == "acc" ? Role::src2 : Role::old;
  }
  text.remove_prefix(role.size() + 1);
  for (; !text.empty() && text[0] >= 'a'; text.remove_prefix(1)) {
    slot.kinds.add(static_cast<Slot::Kind>(kKindLetters.find(text[0])));
  }
  for (const std::string_view number : split(text, ',')) {
    unsigned width = 0;
    std::from_chars(number.begin(), number.end(), width);
    slot.widths |= uint64_t{1} << width;
  }
  return slot;
}

bool accepts_registers(const Slot& slot, const Argument& argument) {
  using enum Slot::Kind;
  const RegisterFile file = argument.range.file();
  if (slot.kinds.has(vcc) && file == RegisterFile::vcc && !argument.zero_flag) return true;
  if (argument.zero_flag || file == RegisterFile::scc) return slot.kinds.has(scalar);
  const Slot::Kind kind = file == RegisterFile::vgpr   ? vgpr
                          : file == RegisterFile::agpr ? agpr
                                                       : scalar;
  return slot.kinds.has(kind) &&
         (slot.widths == 0 || ((slot.widths >> argument.range.count) & 1U) != 0);
}

}  // namespace

bool Slot::accepts(const Argument& argument) const {
  switch (argument.kind) {
    case Argument::Kind::registers: return accepts_registers(*this, argument);
    case Argument::Kind::list: return role == Role::address && widths == 0;
    case Argument::Kind::off: return kinds.has(Kind::off);
    // It is also a target of exports.
    case Argument::Kind::null:
      return kinds.has(Kind::scalar) || (role == Role::data && kinds.has(Kind::constant));
    case Argument::Kind::special: return kinds.has(Kind::scalar) || role == Role::src0;
    default: return kinds.has(Kind::constant);
  }
}

std::string Slot::describe() const {
  std::vector<std::string> choices;
  for (size_t kind = 0; kind < kKindNames.size(); ++kind) {
    if (kinds.has(static_cast<Kind>(kind))) choices.emplace_back(kKindNames[kind]);
  }
  std::vector<std::string> bits;
  for (unsigned width = 1; width < 64; ++width) {
    if (((widths >> width) & 1U) != 0) bits.push_back(cat(32 * width));
  }
  const std::string text = join(choices, " or ");
  return bits.empty() ? text : cat(text, " (", join(bits, " or "), " bits)");
}

std::vector<Slot> parse_slots(std::string_view text) {
  std::vector<Slot> slots;
  for (const std::string_view word : split(text, ' ')) slots.push_back(parse_slot(word));
  return slots;
}

std::vector<Operand> parse_implicit_operands(std::string_view text) {
  std::vector<Operand> operands;
  for (const std::string_view word : split(text, ' ')) {
    const bool written = word.starts_with('>');
    const RegisterRange range = find_named_register(word.substr(written ? 1 : 0)).value();
    const Role read = range.first == reg::kVcc ? Role::mask : Role::state;
    operands.push_back(Operand::implied(range, written ? Role::dst : read));
  }
  return operands;
}

}  // namespace wavesim::isa
