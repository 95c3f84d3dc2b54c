// Assembly lines as LLVM's machine IR, the only input on which llc runs its hazard passes.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "asm/tool.h"
#include "verify/probe.h"

namespace wavesim::verify {

// llvm-mc tells the opcode and operands of each line. The name that llc knows the opcode by, and
// its implied operands, are guessed and then put right from llc's own complaints.
class MirTranslator {
 public:
  // Throws InputError.
  MirTranslator(const Lines& lines, const isa::Target& target, const assembly::Tools& tools);

  // A function named `name` that holds `lines`; none if llc takes one of them in no form.
  std::optional<std::string> function(std::string_view name, const Lines& lines) const;

  // Of a line that function() takes.
  const std::string& opcode_of(const Line& line) const;

  // The waits of expert mode come from the pass for memory counters, which `expert` adds.
  assembly::ToolRun run_hazard_passes(std::string_view functions, bool expert = false) const;

 private:
  struct Opcode {
    const Line* example = nullptr;
    std::vector<std::string> names;  // The last is the one being tried.
    std::string implied;
  };
  struct Parsed {
    std::string opcode;
    std::vector<std::string> operands;
  };

  void parse(const Lines& lines);
  void settle(std::span<Opcode*> opcodes);
  static void correct(const assembly::ToolRun& run, const std::vector<Opcode*>& by_row);
  std::string spell(const Line& line, int next_block) const;

  isa::Target target_;
  const assembly::Tools& tools_;
  std::map<const Line*, Parsed> parsed_;
  std::map<std::string, Opcode> opcodes_;
};

}  // namespace wavesim::verify
