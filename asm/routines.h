// Tells which labels start kernels and functions.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"
#include "program/program.h"

namespace wavesim::assembly {

// What a file says of a name, from the weakest sign that it starts a routine to the strongest.
enum class Declared : uint8_t {
  nothing,
  listed,  // A heading in a listing, which a local label gets too.
  global,
  function,  // As a symbol type, which kernels have too.
  kernel,
};

class Declarations {
 public:
  struct Symbol {
    Declared declared = Declared::nothing;
    int wave_size = 0;
    bool preloads_arguments = false;
  };

  // Adds to what is known of the name.
  void declare(std::string_view name, Declared declared, int wave_size = 0);
  void declare_preload(std::string_view kernel);

  bool is_declared(std::string_view name) const { return find(name).declared != Declared::nothing; }
  bool preloads_arguments(std::string_view name) const { return find(name).preloads_arguments; }

  // The routines of a program whose instructions and labels are all in, but not yet linked.
  std::vector<Routine> routines(const Program& program, const LoadOptions& options) const;

 private:
  Symbol find(std::string_view name) const;

  std::map<std::string, Symbol, std::less<>> symbols_;
  bool has_kernels_ = false;
};

// Firmware that preloads a kernel's arguments starts it this many bytes further on.
inline constexpr int64_t kPreloadEntryOffset = 256;

// Whether the assembler keeps this label out of the symbol table.
bool is_temporary(std::string_view label);

bool falls_through(const isa::Instruction& instruction);

}  // namespace wavesim::assembly
