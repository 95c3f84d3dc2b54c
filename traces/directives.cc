#include "traces/directives.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "isa/error.h"
#include "isa/text.h"
#include "traces/lines.h"

namespace wavesim::traces {
namespace {

constexpr std::pair<Directive, std::string_view> kNames[] = {
    {Directive::ignored,
     ".size .weak .local .hidden .protected .internal .extern .comm .lcomm .ident .addrsig "
     ".addrsig_sym .no_dead_strip .symver .weakref .cg_profile .reloc .print .warning .loc_label "
     ".amdgpu_lds .amdhsa_code_object_version .amdgcn_code_object_version "
     ".hsa_code_object_version .hsa_code_object_isa .amdgpu_hsa_module_global "
     ".amdgpu_hsa_program_global .amd_amdgpu_pal_metadata"},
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
     ".text .data .bss .rodata .section .subsection .pushsection .popsection .previous .hsatext"},
    {Directive::type, ".type"},
    {Directive::global, ".globl .global"},
    {Directive::kernel, ".amdgpu_hsa_kernel"},
    {Directive::target, ".amdgcn_target .amd_amdgpu_isa"},
    {Directive::block,
     ".amdhsa_kernel .amd_kernel_code_t .amdgpu_metadata .amdgpu_pal_metadata "
     ".amd_amdgpu_hsa_metadata .amdgpu_code_object_metadata .amdgpu_runtime_metadata"},
    {Directive::file, ".file"},
    {Directive::loc, ".loc"},
    {Directive::end, ".end"},
};

bool holds_code(std::string_view section_arguments) {
  const std::vector<std::string_view> parts = isa::split(section_arguments, ',');
  if (parts.empty()) return false;
  const std::string_view name = unquoted(parts[0]);
  const auto is_executable = [](std::string_view flags) {
    return flags == "#execinstr" || (flags.starts_with('"') && flags.find('x') != flags.npos);
  };
  return name.starts_with(".text") || name == ".hsatext" ||
         std::any_of(parts.begin() + 1, parts.end(), is_executable);
}

}  // namespace

Directive classify_directive(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Directive> by_name;
    for (const auto& [directive, names] : kNames) {
      for (const std::string_view one : isa::split(names, ' ')) by_name.emplace(one, directive);
    }
    return by_name;
  }();
  auto found = kByName.find(name);
  if (found == kByName.end()) found = kByName.find(isa::lowercase(name));
  if (found != kByName.end()) return found->second;
  return name.starts_with(".cfi_") ? Directive::ignored : Directive::unknown;
}

std::optional<int64_t> integer_argument(std::string_view arguments, size_t position,
                                        const isa::Symbols* symbols) {
  const std::vector<std::string_view> parts = isa::split(arguments, ',');
  if (position >= parts.size()) return std::nullopt;
  try {
    return isa::evaluate(parts[position], symbols);
  } catch (const isa::InputError&) {
    return std::nullopt;  // Compilers set symbols to expressions that only the assembler knows.
  }
}

bool fills_with_padding(std::string_view arguments, bool follows_alignment) {
  const int64_t word = integer_argument(arguments, 2).value_or(-1);
  return word == kCodeEndWord || (word == kNopWord && follows_alignment);
}

void Sections::apply(std::string_view directive, std::string_view arguments) {
  const std::string name = isa::lowercase(directive);
  if (name == ".pushsection") pushed_.push_back(state_);
  if (name == ".popsection") {
    if (pushed_.empty()) return;
    state_ = pushed_.back();
    pushed_.pop_back();
  } else if (name == ".previous") {
    std::swap(state_.current, state_.previous);
  } else {
    const std::string_view section = name.ends_with("section") ? arguments : name;
    std::string title(isa::trim(section.substr(0, section.find(','))));
    if (name == ".text") title += arguments;  // It may name a subsection.
    state_ = {{title, name == ".subsection" ? in_code() : holds_code(section)}, state_.current};
  }
}

}  // namespace wavesim::traces
