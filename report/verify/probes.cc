#include <filesystem>

#include "asm/tool.h"
#include "report/format.h"
#include "report/verify.h"
#include "support/error.h"
#include "support/text.h"
#include "support/write_file.h"

namespace wavesim::report {
namespace {

std::string for_shell(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

// The code comes first, so that the timeline has its line numbers.
std::string file_of(const api::TableVerification& result, Entry entry, std::string_view story,
                    const api::Reproducer& reproducer) {
  const isa::Target& target = result.target;
  const std::optional<std::string>& machine_file = result.options.machine.file;
  const std::string commands =
      cat("llvm-mc ", join(assembly::assembler_arguments(target), " "), "\nwavesim run --target ",
          target.name(), " --wave-size ", target.wave_size,
          entry == Entry::function ? " --entry function" : "",
          machine_file ? " --machine " + for_shell(*machine_file) : "");
  return cat(reproducer.program, '\n',
             prefix_lines("; ", printable(cat(story, '\n', commands, '\n', reproducer.timeline))));
}

}  // namespace

void emit_probes(const std::string& folder, const api::TableVerification& result) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(folder, 0, "cannot make this folder: " + error.message());
  const std::vector<verify::Cell>& cells = result.matrix->cells();
  for (size_t i = 0; i < cells.size(); ++i) {
    const verify::Cell& cell = cells[i];
    if (!api::is_disputed(cell)) continue;
    const std::string_view kind =
        cell.verdict() == verify::Verdict::agree ? "llc" : name_of(cell.verdict());
    write_file(cat(folder, '/', kind, '-', i, ".s"),
               file_of(result, cell.probe.entry, cat(title_of(cell), '\n', demands_of(cell)),
                       result.reproducer(cell)));
  }
  if (!result.random) return;
  for (const verify::Counterexample& example : result.random->counterexamples) {
    write_file(cat(folder, "/random-", example.seed, ".s"),
               file_of(result, example.padded.routines.front().entry, example.finding.message,
                       result.reproducer(example)));
  }
}

}  // namespace wavesim::report
