#include "cli/views/summary.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/finding_text.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

using isa::cat;
using timing::Cycle;
using timing::Stall;
using timing::Unit;

constexpr size_t kListedWaves = 16;
constexpr size_t kListedNames = 6;
constexpr size_t kNameWidth = 24;
constexpr size_t kHotspotWindow = 16384;  // A longer loop does not fit the instruction cache.
constexpr double kSaturated = 0.7;

constexpr std::array<std::string_view, timing::kUnitCount> kUnitPhrases = {
    "the vector ALU", "the matrix pipe", "the scalar unit", "the branch unit", "LDS",
    "vector memory"};

constexpr std::array<std::string_view, timing::kStallCount> kStallPhrases = {
    "waiting for memory",
    "waiting at barriers",
    "padding",
    "waiting for earlier ALU results",
    "refilling after taken branches",
    "instruction fetch",
    "waiting for the vector ALU",
    "waiting for the matrix pipe",
    "waiting for the scalar unit",
    "queueing for LDS",
    "queueing for vector memory"};

std::string shortened_list(std::vector<std::string> names) {
  if (names.size() <= kListedNames) return isa::join(names, ", ");
  const size_t more = names.size() - kListedNames;
  names.resize(kListedNames);
  return cat(isa::join(names, ", "), " and ", more, " more");
}

}  // namespace

std::string describe(const isa::Program& program, const Itinerary& itinerary) {
  std::vector<std::string> loops;
  std::vector<std::string> taken;
  std::vector<std::string> passed;
  std::vector<Itinerary::Loop> longest_first = itinerary.loops;
  std::ranges::stable_sort(longest_first, std::greater(), &Itinerary::Loop::trips);
  loops.reserve(longest_first.size());
  for (const Itinerary::Loop& loop : longest_first) {
    loops.push_back(cat(name_of_place(program, loop.header), '=', loop.trips));
  }
  std::set<std::pair<isa::Index, bool>> named;
  for (const Itinerary::Branch& branch : itinerary.branches) {
    const isa::Index target = program.code[branch.at].target;
    if (!named.emplace(target, branch.taken).second) continue;
    (branch.taken ? taken : passed).push_back(name_of_place(program, target));
  }
  std::vector<std::string> clauses;
  if (!loops.empty()) clauses.push_back("loop trips " + shortened_list(loops));
  if (!taken.empty()) clauses.push_back("branches taken to " + shortened_list(taken));
  if (!passed.empty()) clauses.push_back("branches not taken to " + shortened_list(passed));
  return clauses.empty() ? "straight through" : isa::join(clauses, "; ");
}

Summary::Summary(const Subject& subject)
    : subject_(subject),
      waves_(subject.workload.waves.size()),
      hotspots_(std::min<size_t>(subject.program.size(), kHotspotWindow)) {}

Summary::Hotspot& Summary::hotspot_at(isa::Index at) {
  Hotspot& hotspot = hotspots_[at % kHotspotWindow];
  if (hotspot.at != at) {
    Hotspot& worst = dropped_[static_cast<size_t>(hotspot.cause)];
    if (hotspot.outranks(worst)) worst = hotspot;
    hotspot = {at};
  }
  return hotspot;
}

void Summary::on_issue(const timing::Issue& issue) {
  Wave& wave = waves_[issue.wave];
  if (wave.instructions++ == 0) wave.start = issue.arrival;
  wave.cycles += issue.cycles();
  busy_[static_cast<size_t>(issue.unit)] += issue.busy;
  if (issue.causes == 0) return;

  Cycle stalled = 0;
  issue.for_each_cause([&](Stall cause) {
    wave.stalls.of(cause) += issue.stalls.of(cause);
    stalled += issue.stalls.of(cause);
  });
  Hotspot& hotspot = hotspot_at(issue.at);
  if (stalled > hotspot.longest) {
    hotspot = {issue.at, hotspot.stalled, stalled, issue.awaited, issue.stalls.largest()};
  }
  hotspot.stalled += stalled;
}

Summary::Wave Summary::total() const {
  Wave sum;
  for (const Wave& wave : waves_) {
    sum.cycles += wave.cycles;
    sum.instructions += wave.instructions;
    sum.stalls += wave.stalls;
  }
  return sum;
}

std::vector<Cycle> Summary::batch_cycles() const {
  std::vector<Cycle> ends(subject_.workload.batches.size());
  for (size_t i = 0; i < waves_.size(); ++i) {
    Cycle& end = ends[subject_.workload.waves[i].batch];
    end = std::max(end, waves_[i].start + waves_[i].cycles);
  }
  return ends;
}

Cycle Summary::cycles() const {
  Cycle all = 0;
  for (const Cycle end : batch_cycles())
    all = subject_.workload.side_by_side ? std::max(all, end) : all + end;
  return all;
}

// A SIMD that has no wave does not count as idle.
std::array<double, timing::kUnitCount> Summary::unit_use() const {
  const std::vector<Cycle> ends = batch_cycles();
  Cycle unit_time = 0;
  Cycle simd_time = 0;
  for (size_t i = 0; i < ends.size(); ++i) {
    std::set<int> simds;
    for (const timing::Launch& launch : subject_.workload.batches[i].launches)
      simds.insert(launch.simd);
    unit_time += ends[i];
    simd_time += ends[i] * std::ssize(simds);
  }
  std::array<double, timing::kUnitCount> use{};
  for (size_t i = 0; i < use.size(); ++i) {
    const bool shared = static_cast<Unit>(i) == Unit::lds || static_cast<Unit>(i) == Unit::vmem;
    use[i] = std::min(ratio(busy_[i], shared ? unit_time : simd_time), 1.0);
  }
  return use;
}

std::string Summary::worst_place(Stall cause) const {
  Hotspot worst = dropped_[static_cast<size_t>(cause)];
  for (const Hotspot& hotspot : hotspots_) {
    if (hotspot.cause == cause && hotspot.outranks(worst)) worst = hotspot;
  }
  if (worst.stalled == 0) return "";
  const isa::Program& program = subject_.program;
  return cat(", most at line ", line_of(program, worst.at),
             worst.awaited != isa::kNoIndex ? " for line " + line_of(program, worst.awaited) : "");
}

std::string Summary::headline() const {
  return cat(grouped(cycles(), "cycle"), " on ", subject_.program.target.name(), ": ",
             grouped(std::ssize(waves_), "wave"), ", ",
             grouped(total().instructions, "instruction"), " executed");
}

std::string Summary::bottleneck() const {
  const auto use = unit_use();
  const auto* busiest = std::ranges::max_element(use);
  if (*busiest >= kSaturated) {
    return cat("The bottleneck is ", kUnitPhrases[busiest - use.begin()], ", busy ",
               percent(*busiest), " of the time.");
  }
  const Wave all = total();
  const Stall cause = all.stalls.largest();
  const Cycle issuing = all.cycles - all.stalls.total();
  if (issuing >= all.stalls.of(cause)) {
    return cat("The bottleneck is the number of instructions: issuing them takes ",
               percent(ratio(issuing, all.cycles)), " of wave time.");
  }
  return cat("The bottleneck is ", kStallPhrases[static_cast<size_t>(cause)], ": ",
             percent(ratio(all.stalls.of(cause), all.cycles)), " of wave time", worst_place(cause),
             '.');
}

void Summary::print(std::ostream& out) const {
  out << headline() << '\n';
  if (subject_.iterations > 1) {
    const int64_t tenths = std::llround(10 * ratio(cycles(), subject_.iterations));
    out << grouped(tenths / 10) << '.' << tenths % 10 << " cycles for each of "
        << grouped(subject_.iterations, "iteration") << '\n';
  }
  print_paths(out);
  out << bottleneck() << "\n\n";
  print_shares(out);
  if (waves_.size() > 1 || subject_.recording) print_waves(out);
  if (subject_.recording) print_comparison(out);
  if (!subject_.notes.empty()) out << '\n';
  for (const std::string& note : subject_.notes) out << "note: " << printable(note) << '\n';
}

void Summary::print_paths(std::ostream& out) const {
  const std::span<const Itinerary> all = subject_.itineraries;
  if (all.empty()) out << "Path: as traced\n";
  for (const Itinerary& itinerary : all.first(std::min(all.size(), kListedWaves))) {
    const std::string& name = itinerary.routine->name;
    out << printable(cat("Path", name.empty() ? "" : " of ", name, ": ",
                         describe(subject_.program, itinerary)))
        << '\n';
  }
  if (all.size() > kListedWaves) out << "... and " << all.size() - kListedWaves << " more\n";
}

void Summary::print_shares(std::ostream& out) const {
  const Wave all = total();
  const auto print_row = [&](std::string_view name, Cycle cycles, std::string_view meaning) {
    out << "  " << align_left(name, 11) << align_right(grouped(cycles), 13)
        << align_right(percent(ratio(cycles, all.cycles)), 6) << "  " << meaning << '\n';
  };
  out << "Wave time" << align_right("cycles", 17) << '\n';
  print_row("issue", all.cycles - all.stalls.total(), "issuing instructions");
  for (size_t i = 0; i < timing::kStallCount; ++i) {
    if (all.stalls[i] != 0) print_row(timing::kStallNames[i], all.stalls[i], kStallPhrases[i]);
  }
  out << "\nUnits busy:";
  const auto use = unit_use();
  for (size_t i = 0; i < use.size(); ++i)
    out << (i > 0 ? ", " : " ") << timing::kUnitNames[i] << ' ' << percent(use[i]);
  out << '\n';
}

void Summary::print_waves(std::ostream& out) const {
  out << '\n' << align_left("Wave", kNameWidth);
  for (const std::string_view heading : {"start", "cycles", "counter", "barrier"})
    out << align_right(heading, 11);
  out << (subject_.recording ? "   recorded  error\n" : "\n");
  for (size_t i = 0; i < std::min(waves_.size(), kListedWaves); ++i) {
    const Wave& wave = waves_[i];
    out << align_left(printable(subject_.workload.waves[i].name), kNameWidth);
    for (const Cycle cycles : {wave.start, wave.cycles, wave.stalls.of(Stall::counter),
                               wave.stalls.of(Stall::barrier)}) {
      out << align_right(grouped(cycles), 11);
    }
    if (subject_.recording) {
      const Cycle recorded = subject_.recording->waves[i].cycles;
      out << align_right(grouped(recorded), 11)
          << align_right(percent(ratio(wave.cycles - recorded, recorded), true), 7);
    }
    out << '\n';
  }
  if (waves_.size() > kListedWaves) {
    out << "... and " << waves_.size() - kListedWaves << " more, which --format json lists\n";
  }
}

void Summary::print_comparison(std::ostream& out) const {
  Cycle recorded = 0;
  Cycle recorded_working = 0;
  for (const Recording::Wave& wave : subject_.recording->waves) {
    recorded += wave.cycles;
    recorded_working += wave.cycles - wave.counter - wave.barrier;
  }
  const Wave all = total();
  const Cycle working = all.cycles - all.stalls.of(Stall::counter) - all.stalls.of(Stall::barrier);
  out << "Against the recording: " << percent(ratio(all.cycles - recorded, recorded), true)
      << " on all cycles, " << percent(ratio(working - recorded_working, recorded_working), true)
      << " outside counter waits and barriers\n";
}

}  // namespace wavesim::cli
