#include "asm/text/directives.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "asm/text/lines.h"
#include "support/error.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

constexpr std::pair<Directive, std::string_view> kNames[] = {
    {Directive::ignored,
     ".size .weak .local .hidden .protected .internal .extern .comm .lcomm .ident .addrsig "
     ".addrsig_sym .no_dead_strip .symver .weakref .cg_profile .reloc .print .warning .loc_label "
     ".amdgpu_lds .amdhsa_code_object_version .amdgcn_code_object_version "
     ".hsa_code_object_version .hsa_code_object_isa .amdgpu_hsa_module_global "
     ".amdgpu_hsa_program_global .amd_amdgpu_pal_metadata"},
    {Directive::later, ".prefalign"},
    {Directive::expands,
     ".macro .endm .endmacro .exitm .purgem .altmacro .noaltmacro .rept .rep .irp .irpc .endr .if "
     ".ifdef .ifndef .ifnotdef .ifb .ifnb .ifc .ifnc .ifeq .ifne .ifeqs .ifnes .ifge .ifgt .ifle "
     ".iflt .elseif .else .endif .include .error .err"},
    {Directive::data,
     ".long .int .4byte .quad .8byte .short .hword .2byte .byte .octa .ascii .asciz .string .float "
     ".single .double .uleb128 .sleb128 .incbin .org"},
    {Directive::fill, ".fill"},
    {Directive::skip, ".skip .space .zero"},
    {Directive::align, ".align .balign .balignw .balignl"},
    {Directive::align_to_power, ".p2align .p2alignw .p2alignl"},
    {Directive::set, ".set .equ .equiv"},
    {Directive::section,
     ".text .data .bss .rodata .tdata .tbss .data.rel .data.rel.ro .eh_frame "
     ".section .subsection .pushsection .popsection .previous .hsatext"},
    {Directive::type, ".type"},
    {Directive::global, ".globl .global"},
    {Directive::kernel, ".amdgpu_hsa_kernel"},
    {Directive::target, ".amdgcn_target .amd_amdgpu_isa"},
    {Directive::block,
     ".amdhsa_kernel .amd_kernel_code_t .amdgpu_metadata .amdgpu_pal_metadata "
     ".amdgpu_info .amd_amdgpu_hsa_metadata .amdgpu_code_object_metadata .amdgpu_runtime_metadata"},
    {Directive::file, ".file"},
    {Directive::loc, ".loc"},
    {Directive::end, ".end"},
};

bool holds_code(std::string_view name, std::span<const std::string_view> attributes) {
  const auto is_executable = [](std::string_view flags) {
    constexpr int64_t kExecutable = 4;  // SHF_EXECINSTR
    if (!flags.starts_with('"')) return flags == "#execinstr";
    const std::optional<int64_t> number = integer_argument(unquoted(flags), 0);
    return number ? (*number & kExecutable) != 0 : contains(flags, "x");
  };
  return name.starts_with(".text.") || is_one_of(name, ".text .hsatext .init .fini") ||
         std::ranges::any_of(attributes, is_executable);
}

}  // namespace

Directive classify_directive(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Directive> by_name;
    for (const auto& [directive, names] : kNames) {
      for (const std::string_view one : split(names, ' ')) by_name.emplace(one, directive);
    }
    return by_name;
  }();
  auto found = kByName.find(name);
  if (found == kByName.end()) found = kByName.find(lowercase(name));
  if (found != kByName.end()) return found->second;
  if (name.starts_with(".cfi_llvm_")) return Directive::later;
  return name.starts_with(".cfi_") ? Directive::ignored : Directive::unknown;
}

std::string_view argument_at(std::string_view arguments, size_t position) {
  for (; position > 0; --position) {
    arguments.remove_prefix(std::min(arguments.find(','), arguments.size() - 1) + 1);
  }
  return trim(arguments.substr(0, arguments.find(',')));
}

std::optional<int64_t> integer_argument(std::string_view arguments, size_t position,
                                        const isa::Symbols* symbols) {
  const std::string_view expression = argument_at(arguments, position);
  if (expression.empty()) return std::nullopt;
  try {
    return isa::evaluate(expression, symbols);
  } catch (const InputError&) {
    return std::nullopt;  // Compilers set symbols to expressions that only the assembler knows.
  }
}

std::optional<uint32_t> size_of_data(std::string_view name, std::string_view arguments) {
  static constexpr std::pair<std::string_view, uint32_t> kWidths[] = {
      {".byte", 1}, {".short", 2}, {".long", 4}, {".quad", 8}};
  for (const auto& [directive, width] : kWidths) {
    if (directive == name) return width * (1 + std::ranges::count(arguments, ','));
  }
  if (name != ".ascii" && name != ".asciz") return std::nullopt;
  uint32_t size = name == ".asciz" ? 1 : 0;
  const std::string_view text = unquoted(arguments);
  for (size_t at = 0; at < text.size(); ++at, ++size) {
    // An escape is one letter or three octal digits.
    if (text[at] == '\\') at += text.find_first_of("01234567", at) == at + 1 ? 3 : 1;
  }
  return size;
}

std::optional<uint32_t> filled_word(int64_t value, int64_t width) {
  if (value == 0 || width == 4) return static_cast<uint32_t>(value);
  return std::nullopt;
}

// A section keeps the flags that it was first given. A group or a unique id makes another section
// of the same name.
uint32_t Sections::number_of(std::string_view name, std::span<const std::string_view> attributes) {
  std::string key(name);
  if (!attributes.empty() && attributes[0].starts_with('"')) {
    for (size_t i = 2; i < attributes.size(); ++i) key += cat(',', attributes[i]);
  }
  const auto [known, is_new] = numbers_.try_emplace(std::move(key), sections_.size());
  if (is_new) sections_.push_back({std::string(name), holds_code(name, attributes)});
  return known->second;
}

bool Sections::apply(std::string_view directive, std::string_view arguments,
                     const isa::Symbols* symbols) {
  const std::string name = lowercase(directive);
  if (name == ".popsection") {
    if (pushed_.empty()) return true;
    state_ = pushed_.back();
    pushed_.pop_back();
    return true;
  }
  if (name == ".previous") {
    std::swap(state_.current, state_.previous);
    return true;
  }
  SectionId next = state_.current;
  std::string_view subsection = arguments;
  if (name == ".section" || name == ".pushsection") {
    if (name == ".pushsection") pushed_.push_back(state_);
    std::vector<std::string_view> parts = split(arguments, ',');
    if (parts.empty()) return false;
    const bool has_subsection = parts.size() > 1 && !contains("\"#", parts[1].substr(0, 1));
    subsection = has_subsection ? parts[1] : "";
    next.number = number_of(unquoted(parts[0]), std::span(parts).subspan(has_subsection ? 2 : 1));
  } else if (name != ".subsection") {
    next.number = number_of(name, {});
  }
  const std::optional<int64_t> number = integer_argument(subsection, 0, symbols);
  next.subsection = number.value_or(0);
  state_ = {next, state_.current};
  return number || subsection.empty();
}

}  // namespace wavesim::assembly
