#include "asm/rewrite/object_text.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "asm/rewrite/descriptor_text.h"
#include "asm/text/lines.h"
#include "asm/tool.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

bool holds_data(const Elf::Section& section) {
  const Elf64_Shdr& header = section.header;
  return (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_NOBITS) &&
         (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC && header.sh_size != 0 &&
         !is_one_of(section.name, ".relro_padding .eh_frame .eh_frame_hdr");
}

// Words, with a run of one word as a fill, and then any odd bytes.
std::string as_directives(std::string_view bytes) {
  constexpr size_t kWord = 4;
  std::string text;
  while (bytes.size() >= kWord) {
    size_t count = 1;
    while (bytes.substr(count * kWord).starts_with(bytes.substr(0, kWord))) ++count;
    const auto word = read_record<uint32_t>(bytes, 0, "data");
    const bool is_fill = count > 1 || word == 0;
    text += cat(is_fill ? cat("\t.fill ", count, ", 4, ") : "\t.long ", hexadecimal(word), '\n');
    bytes.remove_prefix(count * kWord);
  }
  for (const unsigned char byte : bytes) text += cat("\t.byte ", int{byte}, '\n');
  return text;
}

std::string definition_of(const Elf::Symbol& symbol) {
  const std::string name = as_symbol(symbol.name);
  const std::string linkage =
      symbol.is_global ? cat("\t.globl ", name, "\n\t.protected ", name, '\n') : "";
  return cat(linkage, "\t.type ", name, ",@object\n\t.size ", name, ", ", symbol.size, '\n', name,
             ":\n");
}

}  // namespace

std::string data_label(uint64_t address) { return "data_at_" + hexadecimal(address); }

ObjectText::ObjectText(const Input& input, std::set<uint64_t> labelled)
    : input_(input), object_(*input.object), labelled_(std::move(labelled)) {
  if (object_.has_old_kernels()) refuse("its kernels have the headers of code object version 2");
  if (object_.has_address_relocations()) {
    refuse(object_.elf().header().e_type == ET_REL
               ? "its addresses are still to be filled in; link it first, as with `ld.lld -shared`"
               : "the loader fills in addresses in it");
  }
}

void ObjectText::refuse(std::string_view reason) const {
  throw InputError(
      input_.name(), 0,
      cat("nothing was written: this code object cannot become assembly, as ", reason));
}

std::string ObjectText::heading() const {
  constexpr int kOldestVersion = 4;  // That LLVM writes. Version 3 has the same arguments.
  return cat("\t.amdgcn_target \"amdgcn-amd-amdhsa--", object_.target().target_id(),
             "\"\n\t.amdhsa_code_object_version ", std::max(object_.version(), kOldestVersion),
             '\n');
}

std::string ObjectText::bytes_of(const Elf::Section& section, uint64_t first, uint64_t end) const {
  std::string text;
  for (auto label = labelled_.lower_bound(first); first < end;) {
    if (label != labelled_.end() && *label == first) text += data_label(*label++) + ":\n";
    const uint64_t stop = label == labelled_.end() ? end : std::min(*label, end);
    text += section.header.sh_type == SHT_NOBITS
                ? cat("\t.zero ", stop - first, '\n')
                : as_directives(slice(section.bytes, first - section.header.sh_addr, stop - first,
                                      section.name));
    first = stop;
  }
  return text;
}

std::string ObjectText::bytes_among_code(uint64_t first, uint64_t end) const {
  const std::vector<Elf::Section>& sections = object_.elf().sections();
  if (std::ranges::count_if(sections, &Elf::Section::holds_code) != 1) {
    refuse("it has several code sections; link it first, as with `ld.lld -shared`");
  }
  const Elf::Section& code = *std::ranges::find_if(sections, &Elf::Section::holds_code);
  return bytes_of(code, first, std::min(end, code.header.sh_addr + code.bytes.size()));
}

std::string ObjectText::section_text(const Elf::Section& section,
                                     const std::map<std::string, std::string>& descriptors) const {
  const Elf64_Shdr& header = section.header;
  std::vector<Elf::Symbol> symbols = object_.elf().symbols();
  std::erase_if(symbols, [&](const Elf::Symbol& symbol) {
    return symbol.section != &section || symbol.name.empty();
  });
  std::ranges::stable_sort(symbols, {}, &Elf::Symbol::address);

  std::string text = cat("\n\t.section ", as_symbol(section.name),
                         (header.sh_flags & SHF_WRITE) != 0 ? ",\"aw\"," : ",\"a\",",
                         header.sh_type == SHT_NOBITS ? "@nobits" : "@progbits", "\n\t.p2align ",
                         std::countr_zero(std::max<uint64_t>(header.sh_addralign, 1)), '\n');
  uint64_t written = header.sh_addr;
  for (const Elf::Symbol& symbol : symbols) {
    if (symbol.address < written) refuse(cat(symbol.name, " lies in a kernel descriptor"));
    text += bytes_of(section, written, symbol.address);
    const auto descriptor = descriptors.find(std::string(symbol.name));
    const bool is_descriptor = descriptor != descriptors.end();
    text += is_descriptor ? descriptor->second : definition_of(symbol);
    written = symbol.address + (is_descriptor ? CodeObject::kDescriptorBytes : 0);
  }
  return text + bytes_of(section, written, header.sh_addr + header.sh_size);
}

std::string ObjectText::data() const {
  const std::map<std::string, std::string> descriptors =
      descriptor_texts(object_, input_, heading());
  std::string text;
  for (const Elf::Section& section : object_.elf().sections()) {
    if (holds_data(section)) text += section_text(section, descriptors);
  }
  if (object_.elf().find_section(".note") == nullptr) return text;
  const std::string notes = Tools(input_.name(), input_.options)
                                .output_of("llvm-readelf", {"--notes", "-"}, *input_.object);
  const size_t first = notes.find("---\n");
  const size_t end = notes.find("\n...", first);
  if (end == std::string::npos) return text;
  return cat(text, "\n\t.amdgpu_metadata\n", notes.substr(first, end - first),
             "\n...\n\t.end_amdgpu_metadata\n");
}

}  // namespace wavesim::assembly
