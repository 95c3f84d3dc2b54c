#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "cli/finding_text.h"
#include "cli/verify/reports.h"
#include "cli/write_file.h"
#include "isa/error.h"
#include "isa/text.h"
#include "traces/tool.h"

namespace wavesim::cli {
namespace {

using isa::cat;

void make_folder(const std::string& path) {
  const size_t slash = path.find_last_of('/');
  if (slash != std::string::npos && slash > 0) make_folder(path.substr(0, slash));
  if (mkdir(path.c_str(), ACCESSPERMS) != 0 && errno != EEXIST) {
    throw isa::InputError(path, 0, cat("cannot make this folder: ", std::strerror(errno)));
  }
}

std::string as_comments(std::string_view text) {
  std::string comments;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    comments += cat("; ", line, '\n');
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return comments;
}

std::string for_shell(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

// The code comes first, so that the timeline has its line numbers.
std::string file_of(const Engines& engines, isa::Entry entry, std::string_view story,
                    const Exhibit& exhibit) {
  const isa::Target& target = engines.target;
  const std::string commands =
      cat("llvm-mc ", isa::join(traces::assembler_arguments(target), " "),
          "\nwavesim run --target ", target.name(), " --wave-size ", target.wave_size,
          entry == isa::Entry::function ? " --entry function" : "",
          engines.machine_file.empty() ? "" : " --machine " + for_shell(engines.machine_file));
  return cat(exhibit.program, '\n',
             as_comments(printable(cat(story, '\n', commands, '\n', exhibit.timeline))));
}

}  // namespace

void emit_probes(const std::string& folder, const Audit& audit) {
  make_folder(folder);
  const std::vector<verify::Cell>& cells = audit.matrix.cells();
  for (size_t i = 0; i < cells.size(); ++i) {
    const verify::Cell& cell = cells[i];
    if (!Audit::is_disputed(cell)) continue;
    const std::string_view kind =
        cell.verdict() == verify::Verdict::agree ? "llc" : name_of(cell.verdict());
    write_file(cat(folder, '/', kind, '-', i, ".s"),
               file_of(audit.engines, cell.probe.entry, cat(title_of(cell), '\n', demands_of(cell)),
                       audit.exhibit(cell)));
  }
  if (!audit.random) return;
  for (const verify::Counterexample& example : audit.random->counterexamples) {
    write_file(
        cat(folder, "/random-", example.seed, ".s"),
        file_of(audit.engines, example.padded.routines.front().entry, example.finding.message,
                {verify::listing_of(example.padded), audit.timeline(example)}));
  }
}

}  // namespace wavesim::cli
