#include "asm/object/elf.h"

#include <algorithm>
#include <bit>

#include "support/error.h"

namespace wavesim::assembly {
namespace {

static_assert(std::endian::native == std::endian::little);

// The cap keeps a table without terminators from costing its whole length for each name.
std::string_view string_at(std::string_view table, uint64_t offset) {
  constexpr size_t kLongestName = 1 << 16;
  slice(table, offset, 0, "a name");
  const std::string_view rest = table.substr(offset, kLongestName);
  return rest.substr(0, rest.find('\0'));
}

}  // namespace

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size,
                       std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw InputError(cat("the file is cut off or corrupt: ", what, " lies out of bounds"));
  }
  return bytes.substr(offset, size);
}

std::vector<Elf::Note> Elf::Section::notes() const {
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  std::vector<Note> notes;
  for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= bytes.size();) {
    const auto note = read_record<Elf64_Nhdr>(bytes, at, "a note");
    at += sizeof note + padded(note.n_namesz);
    notes.push_back({note.n_type, slice(bytes, at, note.n_descsz, "a note")});
    at += padded(note.n_descsz);
  }
  return notes;
}

bool Elf::has_magic(std::string_view bytes) { return bytes.starts_with("\177ELF\2\1"); }

bool Elf::is_for_amdgpu(std::string_view bytes) {
  return has_magic(bytes) && bytes.size() >= sizeof(Elf64_Ehdr) &&
         read_record<Elf64_Ehdr>(bytes, 0, "the ELF header").e_machine == EM_AMDGPU;
}

bool Elf::has_amdgpu_header(std::string_view bytes) {
  if (!is_for_amdgpu(bytes)) return false;
  const auto header = read_record<Elf64_Ehdr>(bytes, 0, "the ELF header");
  return header.e_ehsize == sizeof header && (header.e_shoff != 0 || header.e_phoff != 0);
}

Elf::Elf(std::string_view bytes) : header_(read_record<Elf64_Ehdr>(bytes, 0, "the ELF header")) {
  const std::string_view table =
      slice(bytes, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr), "the section table");
  const char* end = std::max(bytes.begin() + sizeof header_, table.end());
  for (size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
    Section section{.header = read_record<Elf64_Shdr>(table, offset, "a section header")};
    if (section.header.sh_type != SHT_NOBITS && section.header.sh_type != SHT_NULL) {
      section.bytes = slice(bytes, section.header.sh_offset, section.header.sh_size, "a section");
      end = std::max(end, section.bytes.end());
    }
    sections_.push_back(section);
  }
  bytes_ = {bytes.begin(), end};
  if (header_.e_shstrndx >= sections_.size()) return;
  const std::string_view names = sections_[header_.e_shstrndx].bytes;
  for (Section& section : sections_) section.name = string_at(names, section.header.sh_name);
}

const Elf::Section* Elf::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::vector<Elf::Symbol> Elf::symbols() const {
  const auto type_of = [](const Section& section) { return section.header.sh_type; };
  auto table = std::ranges::find(sections_, SHT_SYMTAB, type_of);
  if (table == sections_.end()) table = std::ranges::find(sections_, SHT_DYNSYM, type_of);
  if (table == sections_.end() || table->header.sh_link >= sections_.size()) return {};

  const std::string_view names = sections_[table->header.sh_link].bytes;
  // Linkers let names share their tails, but not to this extent.
  constexpr uint64_t kMaxSharing = 16;
  uint64_t name_bytes = 0;
  std::vector<Symbol> symbols;
  for (size_t at = 0; at + sizeof(Elf64_Sym) <= table->bytes.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = read_record<Elf64_Sym>(table->bytes, at, "a symbol");
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections_.size()) continue;
    symbols.push_back({string_at(names, symbol.st_name), symbol.st_value, symbol.st_size,
                       ELF64_ST_TYPE(symbol.st_info), &sections_[symbol.st_shndx],
                       ELF64_ST_BIND(symbol.st_info) != STB_LOCAL});
    name_bytes += symbols.back().name.size();
    if (name_bytes > kMaxSharing * bytes_.size()) {
      throw InputError("the file is corrupt: its symbols' names overlap");
    }
  }
  return symbols;
}

}  // namespace wavesim::assembly
