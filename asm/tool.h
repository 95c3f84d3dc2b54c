// Runs the user's own LLVM tools: without a shell, and under caps on time, memory and output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "asm/input.h"
#include "isa/target.h"

namespace wavesim::assembly {

struct ToolRun {
  bool succeeded = false;
  std::string output;
  std::string errors;

  // The first line of `errors` that tells of an error.
  std::string first_error() const;
};

// Runs tools on behalf of one file. Data goes through standard input, so that no file name ever
// becomes an argument.
class Tools {
 public:
  Tools(const std::string& file, const LoadOptions& options) : file_(file), options_(options) {}

  // Throws InputError if the tool is missing or too old, crashes, or runs into a cap.
  ToolRun run(std::string_view tool, std::vector<std::string> arguments,
              std::string_view input) const;

  // The same, where the tool's own complaint is an InputError too.
  std::string output_of(std::string_view tool, std::vector<std::string> arguments,
                        std::string_view input) const;

 private:
  std::string find(std::string_view tool) const;

  const std::string& file_;
  const LoadOptions& options_;
};

// The arguments that make llvm-mc assemble for a target, and llvm-objdump disassemble.
std::vector<std::string> assembler_arguments(const isa::Target& target);
std::vector<std::string> disassembler_arguments(const isa::Target& target);

// LLVM has no disassembler for gfx6 and gfx7.
inline bool can_disassemble(const isa::Target& target) {
  return target.family() >= isa::Family::gfx8;
}

}  // namespace wavesim::assembly
