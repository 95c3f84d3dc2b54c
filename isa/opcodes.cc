#include "isa/opcodes.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace wavesim::isa {
namespace {

struct Alias {
  std::string_view name;
  std::string_view mnemonic;
  ChipSet chips;
};

// Both tables are sorted by name.
constexpr Form kForms[] = {
#define FORM(name, encoding, size, chips, slots, implicit) \
  {#name, Encoding::encoding, size, chips, slots, implicit},
#define ALIAS(name, mnemonic, chips)
#include "isa/opcode_table.inc"
#undef FORM
#undef ALIAS
};

constexpr Alias kAliases[] = {
#define FORM(name, encoding, size, chips, slots, implicit)
#define ALIAS(name, mnemonic, chips) {#name, #mnemonic, chips},
#include "isa/opcode_table.inc"
#undef FORM
#undef ALIAS
};

const std::vector<std::span<const Form>>& forms_by_opcode() {
  static const std::vector<std::span<const Form>> groups = [] {
    std::vector<std::span<const Form>> result;
    for (const Form* first = std::begin(kForms); first != std::end(kForms);) {
      const Form* end = std::find_if(first, std::end(kForms), [first](const Form& form) {
        return form.mnemonic != first->mnemonic;
      });
      result.emplace_back(first, end);
      first = end;
    }
    return result;
  }();
  return groups;
}

}  // namespace

size_t opcode_count() { return forms_by_opcode().size(); }

std::span<const Form> forms_of(Opcode opcode) { return forms_by_opcode()[opcode]; }

std::string_view name_of(Opcode opcode) {
  return opcode == kNoOpcode ? "unknown" : forms_of(opcode)[0].mnemonic;
}

std::optional<Opcode> find_opcode(std::string_view mnemonic) {
  const auto& groups = forms_by_opcode();
  const auto group = std::ranges::lower_bound(
      groups, mnemonic, {}, [](std::span<const Form> forms) { return forms[0].mnemonic; });
  if (group == groups.end() || group->front().mnemonic != mnemonic) return std::nullopt;
  return static_cast<Opcode>(group - groups.begin());
}

std::optional<Opcode> find_opcode(std::string_view mnemonic, const Target& target) {
  const std::optional<Opcode> opcode = find_opcode(mnemonic);
  const auto is_on_target = [&](const Form& form) { return target.is_in(form.chips); };
  if (opcode && std::ranges::any_of(forms_of(*opcode), is_on_target)) return opcode;
  for (const Alias& alias : std::ranges::equal_range(kAliases, mnemonic, {}, &Alias::name)) {
    if (target.is_in(alias.chips)) return find_opcode(alias.mnemonic);
  }
  return std::nullopt;
}

}  // namespace wavesim::isa
