// One ELF file for one AMD GPU. Errors about its bytes name no file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"
#include "asm/object/elf.h"
#include "asm/text/text_reader.h"
#include "isa/target.h"

namespace wavesim::assembly {

class CodeObject {
 public:
  struct Kernel {
    std::string_view name;
    int wave_size = 0;  // 0 if it does not say.
    bool preloads_arguments = false;
  };

  static constexpr size_t kDescriptorBytes = 64;
  static std::string_view descriptor_of(const Elf::Symbol& symbol);

  // `bytes` must outlive this, and may go on past the end of the file.
  explicit CodeObject(std::string_view bytes);

  const Elf& elf() const { return elf_; }
  bool has_code() const;
  int version() const { return elf_.header().e_ident[EI_ABIVERSION] + 2; }

  // As parse_target() reads it, though it may name a chip that wavesim does not know.
  std::string target_name() const;

  // With its SRAMECC mode. Throws InputError for a chip that wavesim does not know.
  isa::Target target() const;

  bool has_old_kernels() const;

  // Whether it has data other than kernel descriptors.
  bool has_own_data() const;

  // Whether the linker or the loader is to put an address into its code or data.
  bool has_address_relocations() const;

  // In order of address.
  std::vector<Kernel> kernels() const;

  // Disassembles it.
  Input load(const std::string& name, const LoadOptions& options) const;

 private:
  std::vector<Elf::Symbol> code_symbols() const;
  std::vector<BranchRelocation> branch_relocations() const;
  std::string disassemble(const Text& text, const LoadOptions& options) const;

  Elf elf_;
};

}  // namespace wavesim::assembly
