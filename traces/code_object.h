// One ELF file for one AMD GPU. Errors about its bytes name no file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/target.h"
#include "traces/elf.h"
#include "traces/input.h"
#include "traces/text_reader.h"

namespace wavesim::traces {

class CodeObject {
 public:
  struct Kernel {
    std::string_view name;
    int wave_size = 0;  // 0 if it does not say.
  };

  // `bytes` must outlive this, and may go on past the end of the file.
  explicit CodeObject(std::string_view bytes);

  const Elf& elf() const { return elf_; }
  bool has_code() const;
  int version() const { return elf_.header().e_ident[EI_ABIVERSION] + 2; }

  // As parse_target() reads it, though it may name a chip that wavesim does not know.
  std::string target_name() const;

  // In order of address.
  std::vector<Kernel> kernels() const;

  // Disassembles it.
  Input load(const std::string& name, const LoadOptions& options) const;

 private:
  std::vector<Elf::Symbol> code_symbols() const;
  std::string disassemble(const Text& text, const LoadOptions& options) const;

  Elf elf_;
};

}  // namespace wavesim::traces
