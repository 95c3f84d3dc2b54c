// Short ways to load a text and to say what came of it.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "asm/load.h"
#include "asm/tool.h"
#include "support/text.h"

namespace wavesim::test {

inline assembly::LoadOptions with_llvm(std::string_view target = {}) {
  assembly::LoadOptions options;
  if (!target.empty()) options.target = isa::parse_target(target);
  return options;
}

inline assembly::LoadOptions without_llvm(std::string_view target = {}) {
  assembly::LoadOptions options = with_llvm(target);
  options.llvm_bin = "/nonexistent";
  return options;
}

inline assembly::Input read(std::string text, const assembly::LoadOptions& options) {
  return assembly::load_text(std::move(text), "k.s", options);
}

// Each instruction's mnemonic, with ">N" for each place that it may jump to, and "?" for a gap.
inline std::string outline(const Program& program) {
  std::vector<std::string> steps;
  for (const isa::Instruction& instruction : program.code) {
    const bool is_known = !instruction.is(isa::Class::unknown);
    steps.emplace_back(is_known ? isa::name_of(instruction.opcode) : "");
    if (instruction.target != isa::kNoIndex && !instruction.is(isa::Class::call)) {
      steps.back() += cat('>', instruction.target);
    }
  }
  for (const Jump& jump : program.jumps) steps[jump.from] += cat('>', jump.to);
  for (const Gap& gap : program.gaps) steps[gap.at] += '?';
  return join(steps, " ");
}

template <typename Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline testing::AssertionResult mentions(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << part << "\" is not in: " << text;
}

inline std::string run_llvm(std::string_view tool, std::vector<std::string> arguments,
                            std::string_view input) {
  const std::string name = "test";
  const assembly::LoadOptions options;
  return assembly::Tools(name, options).output_of(tool, std::move(arguments), input);
}

inline std::string object_of(std::string_view source, std::string_view target) {
  std::vector<std::string> arguments = assembly::assembler_arguments(isa::parse_target(target));
  arguments.insert(arguments.end(), {"-filetype=obj", "-o", "-"});
  return run_llvm("llvm-mc", arguments, source);
}

class WithLlvm : public testing::Test {
  void SetUp() override {
    static const std::string kTrouble = error_of([] { object_of("s_endpgm\n", "gfx950"); });
    if (kTrouble != "no error") GTEST_SKIP() << kTrouble;
  }
};

}  // namespace wavesim::test
