#include "tests/opt/harness.h"

#include <cstdlib>
#include <fstream>
#include <map>

#include "hazards/inserter.h"
#include "hazards/table.h"
#include "sim/machines/machine.h"
#include "support/text.h"
#include "tests/opt/random_program.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

const hazards::Table& table() {
  static const hazards::Table kTable = hazards::load_table("default");
  return kTable;
}

const sim::Machine& machine_of(const isa::Target& target) {
  static std::map<std::string, sim::Machine> machines;
  const auto [entry, is_new] = machines.try_emplace(target.name());
  if (is_new) entry->second = sim::built_in_machine(target);
  return entry->second;
}

// Some seeds leave every lane on, and some none.
uint64_t exec_mask(uint32_t seed) {
  if (seed % 8 < 2) return seed % 16 == 1 ? 0 : ~uint64_t{0};
  return (seed + 1) * 0x9e3779b97f4a7c15U;
}

// NOLINTNEXTLINE(bugprone-command-processor): the commands are this file's own.
bool succeeds(const std::string& command) { return std::system(command.c_str()) == 0; }

}  // namespace

Program padded(const Program& program) {
  EditList edit_list(program);
  hazards::pad(edit_list, hazards::Rulebook(table(), program.target));
  return edit_list.program();
}

Optimized optimized(const Program& program, const opt::Options& options) {
  EditList edit_list(program);
  opt::Report report = opt::optimize(edit_list, table(), machine_of(program.target), options);
  return {edit_list.program(), std::move(report)};
}

std::string text_of(const Program& program) {
  std::string text;
  auto label = program.labels.begin();
  for (isa::Index at = 0; at <= program.size(); ++at) {
    for (; label != program.labels.end() && label->at == at; ++label) text += label->name + ":\n";
    if (at < program.size()) text += cat(program.places[at].text, '\n');
  }
  return text;
}

std::string difference(const Program& before, const Program& after, const opt::Options& options,
                       uint32_t seed) {
  // Where the optimizer is told no mode, it has to be right in all sixteen.
  const opt::FloatMode any_mode = {static_cast<opt::Denormals>(seed / 4 % 4), (seed & 16U) != 0,
                                   (seed & 32U) != 0};
  Arithmetic arithmetic = {options.other_mode.value_or(any_mode), options.contract};
  if (before.target.family() == isa::Family::gfx12) {
    arithmetic.mode = {arithmetic.mode.denormals, false, true};
  }
  WaveState state = random_state(seed);
  state.registers[isa::reg::kExec][0] = static_cast<uint32_t>(exec_mask(seed));
  state.registers[isa::reg::kExec + 1][0] = static_cast<uint32_t>(exec_mask(seed) >> 32U);
  return difference(interpret(before, state, arithmetic), interpret(after, state, arithmetic));
}

std::optional<std::string> assembler_errors(const std::string& text, const isa::Target& target) {
  static const bool kIsInstalled = succeeds("llvm-mc-22 --version >/dev/null 2>&1");
  if (!kIsInstalled) return std::nullopt;
  const char* folder = std::getenv("TEST_TMPDIR");
  const std::string path = cat(folder != nullptr ? folder : "/tmp", "/optimized.s");
  std::ofstream(path) << text;
  const bool assembles =
      succeeds(cat("llvm-mc-22 -triple=amdgcn -filetype=null -mcpu=", target.chip->name,
                   " -mattr=+wavefrontsize", target.wave_size, " '", path, "' 2>'", path, ".log'"));
  return assembles ? "" : "llvm-mc failed: " + read_file(path + ".log");
}

}  // namespace wavesim::test
