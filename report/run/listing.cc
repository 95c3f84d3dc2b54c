#include <algorithm>

#include "report/run/parts.h"
#include "support/text.h"

namespace wavesim::report {
namespace {

constexpr size_t kNumberWidth = 11;
constexpr size_t kTextWidth = 52;

// "counter 120, fetch 4", largest first.
std::string describe(const timing::Stalls& stalls) {
  std::vector<std::string> parts;
  for (timing::Stalls rest = stalls; rest.total() != 0; rest.of(rest.largest()) = 0) {
    parts.push_back(cat(name_of(rest.largest()), ' ', grouped(rest.of(rest.largest()))));
  }
  return join(parts, ", ");
}

void print_line(std::ostream& out, isa::Index at, const RunResult& run) {
  const Program& program = *run.program;
  const Listing::Line& line = run.listing->lines[at];
  const auto cell = [&](int64_t number) {
    return align_right(line.hits != 0 ? grouped(number) : "-", kNumberWidth);
  };
  out << align_right(line_of(program, at), 7) << cell(line.hits) << cell(line.cycles);
  if (run.recording) out << cell(run.recording->cycles[at]);

  std::string remarks = describe(line.stalls);
  if (line.awaited != isa::kNoIndex) {
    remarks += cat("; waits for line ", line_of(program, line.awaited), ": ",
                   program.places[line.awaited].text);
  }
  for (const api::Diagnostic& hazard : run.hazards_at(at)) {
    remarks += cat(remarks.empty() ? "" : "  ", "<- ", name_of(hazard.finding.kind), " hazard");
  }
  const std::string_view text = program.places[at].text;
  out << "  "
      << printable(remarks.empty() ? std::string(text) : align_left(text, kTextWidth) + remarks)
      << '\n';
}

void print_loops(std::ostream& out, const RunResult& run) {
  const std::vector<Listing::Loop>& all = run.listing->loops;
  if (all.empty()) return;
  out << '\n'
      << align_left("Loop", 18) << align_right("trips", kNumberWidth)
      << align_right("cycles", kNumberWidth)
      << (run.recording ? align_right("recorded", kNumberWidth) : "")
      << align_right("per trip", kNumberWidth) << "  stalls\n";
  for (const Listing::Loop& loop : all) {
    out << align_left(printable(name_of_place(*run.program, loop.header)), 18)
        << align_right(grouped(loop.trips), kNumberWidth)
        << align_right(grouped(loop.cycles), kNumberWidth)
        << (run.recording ? align_right(grouped(loop.recorded), kNumberWidth) : "")
        << align_right(grouped(loop.cycles / loop.trips), kNumberWidth) << "  "
        << describe(loop.stalls) << '\n';
  }
}

}  // namespace

void print_listing(std::ostream& out, const RunResult& run) {
  const Program& program = *run.program;
  out << align_right("line", 7) << align_right("hits", kNumberWidth)
      << align_right("cycles", kNumberWidth)
      << (run.recording ? align_right("recorded", kNumberWidth) : "") << "  "
      << align_left("instruction", kTextWidth) << "stalls\n";
  const std::string margin(7 + kNumberWidth * (run.recording ? 3 : 2), ' ');
  const SourceLine* last_source = nullptr;
  for (const Routine& routine : program.routines) {
    const auto lines =
        std::span(run.listing->lines).subspan(routine.first, routine.end - routine.first);
    if (std::ranges::all_of(lines, [](const Listing::Line& line) { return line.hits == 0; }))
      continue;
    for (isa::Index at = routine.first; at < routine.end; ++at) {
      for (const Label& label : std::ranges::equal_range(program.labels, at, {}, &Label::at)) {
        out << margin << printable(label.name) << ":\n";
      }
      if (program.places[at].source != isa::kNoIndex) {
        const SourceLine& source = program.sources[program.places[at].source];
        if (last_source == nullptr || source.line != last_source->line ||
            source.file != last_source->file) {
          out << margin << "  ; " << printable(source.file) << ':' << source.line << '\n';
        }
        last_source = &source;
      }
      print_line(out, at, run);
    }
  }
  print_loops(out, run);
}

}  // namespace wavesim::report
