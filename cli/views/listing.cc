#include "cli/views/listing.h"

#include <algorithm>

#include "cli/finding_text.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

using isa::cat;

constexpr size_t kNumberWidth = 11;
constexpr size_t kTextWidth = 52;

}  // namespace

std::string describe(const timing::Stalls& stalls) {
  std::vector<std::string> parts;
  for (timing::Stalls rest = stalls; rest.total() != 0; rest.of(rest.largest()) = 0) {
    parts.push_back(cat(name_of(rest.largest()), ' ', grouped(rest.of(rest.largest()))));
  }
  return isa::join(parts, ", ");
}

void Listing::on_issue(const timing::Issue& issue) {
  Line& line = lines_[issue.at];
  ++line.hits;
  line.cycles += issue.cycles();
  line.stalls += issue.stalls;
  if (issue.awaited != isa::kNoIndex && issue.cycles() > line.longest_wait) {
    line.longest_wait = issue.cycles();
    line.awaited = issue.awaited;
  }
}

std::vector<Listing::Loop> Listing::loops() const {
  const timing::Loops& structure = subject_.loops;
  const std::vector<isa::Block>& blocks = structure.flow().blocks();
  std::vector<Loop> sums(structure.all().size());
  for (isa::BlockId block = 0; block < blocks.size(); ++block) {
    if (structure.loop_of(block) == timing::kNoLoop) continue;
    Loop& sum = sums[structure.loop_of(block)];
    for (isa::Index at = blocks[block].first; at < blocks[block].end; ++at) {
      sum.cycles += lines_[at].cycles;
      sum.stalls += lines_[at].stalls;
      if (subject_.recording) sum.recorded += subject_.recording->cycles[at];
    }
  }
  for (timing::LoopId id = 0; id < sums.size(); ++id) {
    const timing::Loop& loop = structure.all()[id];
    sums[id].header = blocks[loop.header].first;
    sums[id].trips = lines_[sums[id].header].hits;
    if (loop.parent == timing::kNoLoop) continue;
    sums[loop.parent].cycles += sums[id].cycles;
    sums[loop.parent].recorded += sums[id].recorded;
    sums[loop.parent].stalls += sums[id].stalls;
  }
  std::erase_if(sums, [](const Loop& loop) { return loop.trips == 0; });
  std::ranges::sort(sums, {}, &Loop::header);
  return sums;
}

void Listing::print(std::ostream& out) const {
  const isa::Program& program = subject_.program;
  out << align_right("line", 7) << align_right("hits", kNumberWidth)
      << align_right("cycles", kNumberWidth)
      << (subject_.recording ? align_right("recorded", kNumberWidth) : "") << "  "
      << align_left("instruction", kTextWidth) << "stalls\n";
  const std::string margin(7 + kNumberWidth * (subject_.recording ? 3 : 2), ' ');
  const isa::SourceLine* last_source = nullptr;
  for (const isa::Routine& routine : program.routines) {
    const auto lines = std::span(lines_).subspan(routine.first, routine.end - routine.first);
    if (std::ranges::all_of(lines, [](const Line& line) { return line.hits == 0; })) continue;
    for (isa::Index at = routine.first; at < routine.end; ++at) {
      for (const isa::Label& label :
           std::ranges::equal_range(program.labels, at, {}, &isa::Label::at)) {
        out << margin << printable(label.name) << ":\n";
      }
      if (program.places[at].source != isa::kNoIndex) {
        const isa::SourceLine& source = program.sources[program.places[at].source];
        if (last_source == nullptr || source.line != last_source->line ||
            source.file != last_source->file) {
          out << margin << "  ; " << printable(source.file) << ':' << source.line << '\n';
        }
        last_source = &source;
      }
      print_line(out, at);
    }
  }
  print_loops(out);
}

void Listing::print_line(std::ostream& out, isa::Index at) const {
  const isa::Program& program = subject_.program;
  const Line& line = lines_[at];
  const auto cell = [&](int64_t number) {
    return align_right(line.hits != 0 ? grouped(number) : "-", kNumberWidth);
  };
  out << align_right(line_of(program, at), 7) << cell(line.hits) << cell(line.cycles);
  if (subject_.recording) out << cell(subject_.recording->cycles[at]);

  std::string remarks = describe(line.stalls);
  if (line.awaited != isa::kNoIndex) {
    remarks += cat("; waits for line ", line_of(program, line.awaited), ": ",
                   program.places[line.awaited].text);
  }
  for (const isa::Finding& finding :
       std::ranges::equal_range(subject_.verdict.findings, at, {}, &isa::Finding::consumer)) {
    remarks += cat(remarks.empty() ? "" : "  ", "<- ", name_of(finding.kind), " hazard");
  }
  const std::string_view text = program.places[at].text;
  out << "  "
      << printable(remarks.empty() ? std::string(text) : align_left(text, kTextWidth) + remarks)
      << '\n';
}

void Listing::print_loops(std::ostream& out) const {
  const std::vector<Loop> all = loops();
  if (all.empty()) return;
  out << '\n'
      << align_left("Loop", 18) << align_right("trips", kNumberWidth)
      << align_right("cycles", kNumberWidth)
      << (subject_.recording ? align_right("recorded", kNumberWidth) : "")
      << align_right("per trip", kNumberWidth) << "  stalls\n";
  for (const Loop& loop : all) {
    out << align_left(printable(name_of_place(subject_.program, loop.header)), 18)
        << align_right(grouped(loop.trips), kNumberWidth)
        << align_right(grouped(loop.cycles), kNumberWidth)
        << (subject_.recording ? align_right(grouped(loop.recorded), kNumberWidth) : "")
        << align_right(grouped(loop.cycles / loop.trips), kNumberWidth) << "  "
        << describe(loop.stalls) << '\n';
  }
}

}  // namespace wavesim::cli
