#include "traces/dialect.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "isa/slots.h"
#include "isa/syntax.h"
#include "traces/scanner.h"

namespace wavesim::traces {
namespace {

using isa::Argument;
using isa::Slot;

constexpr uint64_t kFirstConstantCode = 128;

struct Words {
  std::string mnemonic;
  std::vector<std::string> operands;
  std::string modifiers;

  std::string text() const {
    return std::string(trim(cat(mnemonic, ' ', join(operands, ", "), modifiers)));
  }
};

Words split_words(std::string_view text) {
  Scanner scanner(text);
  Words words{std::string(scanner.word())};
  for (const std::string_view piece : split(scanner.rest(), ',')) {
    Scanner operand(piece);
    if (!piece.starts_with("offset")) words.operands.emplace_back(operand.word());
    if (!operand.rest().empty()) words.modifiers += cat(' ', operand.rest());
  }
  return words;
}

// The habits that the slots of a form cannot reveal.
void undo_habits(Words& words, const isa::Target& target) {
  std::string& name = words.mnemonic;
  std::vector<std::string>& operands = words.operands;
  if (name.ends_with("_e32") || name.ends_with("_e64")) name.resize(name.size() - 4);
  const bool carries = name == "v_add_i32" || name == "v_sub_i32" || name == "v_subrev_i32";
  if (carries && target.family() == isa::Family::gfx8) name.replace(name.size() - 3, 1, "u");
  if (name.starts_with("v_cmpx") && !operands.empty() && operands[0] == "exec") operands[0] = "vcc";
  if (name.find("ak_f") != std::string::npos && operands.size() == 4 &&
      operands[3].starts_with('v')) {
    std::swap(operands[2], operands[3]);
  }
  if (name.starts_with("buffer_") && operands.size() == 4) {
    if (Scanner(operands[3]).number_after("s") >= kFirstConstantCode) operands[3] = "0";
    if (operands[1] != "off" && words.modifiers.find("en") == std::string::npos)
      words.modifiers.insert(0, " offen");
  }
  // With a scalar base, which may be printed as a bare number, the address is one register.
  if (name.starts_with("global_") && operands.size() == 3 && operands[2] != "off") {
    std::string& address = operands[name.starts_with("global_load") ? 1 : 0];
    if (const auto first = Scanner(address).number_after("v[")) address = cat('v', *first);
    if (const auto base = Scanner(operands[2]).number())
      operands[2] = cat("s[", *base, ':', *base + 1, ']');
  }
}

bool is_mfma(std::string_view text) {
  return text.starts_with("v_mfma") || text.starts_with("v_smfmac");
}

std::optional<uint64_t> first_vgpr(std::string_view operand) {
  if (!operand.starts_with('v')) return std::nullopt;
  return Scanner(operand).number_after(operand.starts_with("v[") ? "v[" : "v");
}

void make_agpr(std::string& operand) {
  if (first_vgpr(operand)) operand[0] = 'a';
}

// The opcode tells which operands are AGPRs.
void restore_accvgpr_move(Words& words) {
  if (!words.mnemonic.ends_with("_b32")) words.mnemonic += "_b32";
  if (!words.mnemonic.starts_with("v_accvgpr_read")) make_agpr(words.operands[0]);
  if (!words.mnemonic.starts_with("v_accvgpr_write")) make_agpr(words.operands[1]);
}

// gem5 prints a destination whether or not the atomic returns a value.
void restore_atomic(Words& words, bool returns, const isa::Target& target) {
  if (const size_t at = words.modifiers.find(" glc"); at != std::string::npos)
    words.modifiers.erase(at, std::string_view(" glc").size());
  if (returns) {
    words.modifiers += target.family() >= isa::Family::gfx942 ? " sc0" : " glc";
  } else {
    words.operands.erase(words.operands.begin());
  }
}

std::optional<Argument> parse_argument(const std::string& text) try {
  const std::string line = "v_mov_b32 " + text;
  isa::Syntax syntax;
  syntax.parse(line);
  if (syntax.arguments().size() != 1) return std::nullopt;
  Argument argument = syntax.arguments().front();
  argument.text = {};
  return argument;
} catch (const InputError&) {
  return std::nullopt;
}

// `text` as the slot needs it: as it is, or as the first register of a tuple.
std::optional<std::string> fit(const std::string& text, const Slot& slot) {
  std::optional<Argument> argument = parse_argument(text);
  if (!argument) return std::nullopt;
  if (slot.accepts(*argument)) return text;
  if (argument->kind != Argument::Kind::registers) return std::nullopt;

  isa::RegisterRange& range = argument->range;
  if (slot.widths != 0) range.count = std::countr_zero(slot.widths);
  if (!slot.accepts(*argument) && slot.role == isa::Role::dst && range.is_vector()) {
    range.first -= isa::reg::kVgpr0;  // gem5 prints every result of a VOP1 as a VGPR.
  }
  if (!slot.accepts(*argument)) return std::nullopt;
  return name_of(range);
}

std::optional<std::vector<std::string>> fit_all(std::span<const std::string> operands,
                                                const std::vector<Slot>& slots) {
  // A fixed format prints a destination, and a source, even for an opcode that has none.
  if (operands.size() > slots.size() && !slots.empty() && slots.front().role != isa::Role::dst) {
    operands = operands.subspan(1);
  }
  std::vector<std::string> fitted;
  for (const Slot& slot : slots) {
    if (const auto text = operands.empty() ? std::nullopt : fit(operands.front(), slot)) {
      fitted.push_back(*text);
      operands = operands.subspan(1);
    } else if (slot.kinds.has(Slot::Kind::vcc)) {
      fitted.emplace_back("vcc");
    } else if (slot.kinds.has(Slot::Kind::off)) {
      fitted.emplace_back("off");
    } else if (!slot.role && operands.empty()) {
      fitted.emplace_back("0");
    } else {
      return std::nullopt;
    }
  }
  return fitted;
}

}  // namespace

bool Dialect::decodes(std::string_view text) try {
  decoder_.decode(text);
  return true;
} catch (const InputError&) {
  return false;
}

bool Dialect::is_ambiguous(std::string_view text) {
  return is_mfma(text) || text.starts_with("flat_atomic");
}

void Dialect::observe(std::string_view text) {
  if (!text.starts_with("v_accvgpr_write") && !text.starts_with("v_accvgpr_mov")) return;
  const Words words = split_words(text);
  if (words.operands.empty()) return;
  if (const auto written = first_vgpr(words.operands[0])) written_agprs_.insert(*written);
}

// For the forms that might decode as they are printed, but as another instruction.
std::string Dialect::restore_operands(const std::string& text) const {
  Words words = split_words(text);
  std::vector<std::string>& operands = words.operands;
  const bool is_other = reading_ == Reading::other;
  if (text.starts_with("v_accvgpr_") && operands.size() == 2) {
    restore_accvgpr_move(words);
  } else if (text.starts_with("s_setreg") && operands.size() == 2 &&
             glob_matches("0x????", operands[1])) {
    std::swap(operands[0], operands[1]);  // The value comes first, then the hardware register.
  } else if (text.starts_with("global_atomic") && operands.size() == 4) {
    restore_atomic(words, words.modifiers.ends_with(" glc"), target_);
  } else if (text.starts_with("flat_atomic") && operands.size() == 3) {
    restore_atomic(words, !is_other, target_);
  } else if (is_mfma(text) && operands.size() == 4 &&
             (is_other || target_.family() == isa::Family::gfx908)) {
    make_agpr(operands[0]);  // On gfx908 the accumulator is nowhere else.
    if (text.starts_with("v_mfma")) make_agpr(operands[3]);
    for (std::string& factor : std::span(operands).subspan(1, 2)) {
      const std::optional<uint64_t> first = first_vgpr(factor);
      if (is_other && first && written_agprs_.contains(*first)) make_agpr(factor);
    }
  } else {
    return text;
  }
  return words.text();
}

std::string Dialect::translate(const std::string& logged) {
  std::string text = restore_operands(logged);
  // Both leave out a count of 15, and gem5 that of every s_nop.
  if (text == "s_waitcnt") return "s_waitcnt vmcnt(15)";
  if (text == "s_nop") return "s_nop 0";
  if (!text.starts_with("global_") && decodes(text)) return text;

  Words words = split_words(text);
  undo_habits(words, target_);
  const std::optional<isa::Opcode> opcode = isa::find_opcode(words.mnemonic, target_);
  if (!opcode) return text;
  if (decodes(words.text())) return words.text();
  for (const isa::Form& form : isa::forms_of(*opcode)) {
    if (!target_.is_in(form.chips)) continue;
    const auto operands = fit_all(words.operands, isa::parse_slots(form.slots));
    if (!operands) continue;
    for (const std::string& modifiers : {words.modifiers, std::string()}) {
      std::string candidate = Words{words.mnemonic, *operands, modifiers}.text();
      if (decodes(candidate)) return candidate;
    }
  }
  return text;
}

}  // namespace wavesim::traces
