// Short ways to load a text and to say what came of it.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "isa/text.h"
#include "traces/load.h"
#include "traces/tool.h"

namespace wavesim::test {

inline traces::LoadOptions with_llvm(std::string_view target = {}) {
  traces::LoadOptions options;
  if (!target.empty()) options.target = isa::parse_target(target);
  return options;
}

inline traces::LoadOptions without_llvm(std::string_view target = {}) {
  traces::LoadOptions options = with_llvm(target);
  options.llvm_bin = "/nonexistent";
  return options;
}

inline traces::Input read(std::string text, const traces::LoadOptions& options) {
  return traces::load_text(std::move(text), "k.s", options);
}

// Each instruction's mnemonic, with ">N" for each place that it may jump to, and "?" for a gap.
inline std::string outline(const isa::Program& program) {
  std::vector<std::string> steps;
  for (const isa::Instruction& instruction : program.code) {
    const bool is_known = !instruction.is(isa::Class::unknown);
    steps.emplace_back(is_known ? isa::name_of(instruction.opcode) : "");
    if (instruction.target != isa::kNoIndex && !instruction.is(isa::Class::call)) {
      steps.back() += isa::cat('>', instruction.target);
    }
  }
  for (const isa::Jump& jump : program.jumps) steps[jump.from] += isa::cat('>', jump.to);
  for (const isa::Gap& gap : program.gaps) steps[gap.at] += '?';
  return isa::join(steps, " ");
}

template <typename Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const isa::InputError& error) {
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
  const traces::LoadOptions options;
  return traces::Tools(name, options).output_of(tool, std::move(arguments), input);
}

inline std::string object_of(std::string_view source, std::string_view target) {
  std::vector<std::string> arguments = traces::assembler_arguments(isa::parse_target(target));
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
