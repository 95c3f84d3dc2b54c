#include "sim/timing/timeline.h"

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "sim/timing/clock.h"
#include "support/text.h"

namespace wavesim::sim::timing {
namespace {

constexpr size_t kChartWidth = 48;
constexpr Cycle kMaxPhaseColumns = 12;  // In columns; a longer one is cut short.
constexpr size_t kTextWidth = 44;
constexpr size_t kEndRows = 8;  // Of a long way from producer to consumer, at each end.

std::string right(const std::string& text, size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

std::string left(std::string text, size_t width) {
  text.resize(std::max(width, text.size()), ' ');
  return text;
}

std::string place_of(const Program& program, isa::Index at) {
  const uint32_t line = program.places[at].line;
  return line != 0 ? cat(line) : cat('#', at);
}

bool writes(const Issue& issue) { return issue.unit != Unit::none && issue.unit != Unit::branch; }

class Chart {
 public:
  explicit Chart(int period) : period_(period) {}

  // Each row starts where the last one's issue ended, until the chart is full.
  std::string row(const Issue& issue) {
    const std::string waiting = phase('=', issue.issue - issue.arrival);
    const std::string issuing = 'I' + phase('i', issue.done - issue.issue - period_);
    const std::string running = writes(issue) ? phase('-', issue.result - issue.done) + 'W' : "";
    const std::string marks = waiting + issuing + running;
    if (column_ + marks.size() > kChartWidth) column_ = 0;
    std::string text = std::string(column_, ' ') + marks;
    column_ += waiting.size() + issuing.size();
    return left(std::move(text), kChartWidth);
  }

 private:
  std::string phase(char mark, Cycle cycles) const {
    const Cycle columns = std::max<Cycle>(cycles + period_ - 1, 0) / period_;
    std::string marks(std::min(columns, kMaxPhaseColumns), mark);
    if (columns > kMaxPhaseColumns) marks[kMaxPhaseColumns / 2] = '~';
    return marks;
  }

  int period_;
  size_t column_ = 0;
};

std::multimap<isa::Index, std::string> hazard_notes(const Program& program,
                                                    std::span<const Finding> hazards) {
  std::multimap<isa::Index, std::string> notes;
  for (const Finding& hazard : hazards) {
    const std::string what =
        cat(name_of(hazard.kind), " hazard",
            hazard.registers.empty() ? "" : " on " + name_of(hazard.registers));
    if (hazard.producer == isa::kNoIndex) {
      notes.emplace(hazard.consumer, "<- " + what);
      continue;
    }
    notes.emplace(hazard.producer,
                  cat("<- producer for line ", place_of(program, hazard.consumer)));
    notes.emplace(hazard.consumer,
                  cat("<- ", what, ", after line ", place_of(program, hazard.producer)));
  }
  return notes;
}

std::string cause_of(const Program& program, const Issue& issue) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < kStallCount; ++i) {
    if (issue.stalls[i] != 0) parts.push_back(cat(kStallNames[i], ' ', issue.stalls[i]));
  }
  if (issue.awaited != isa::kNoIndex)
    parts.push_back("for line " + place_of(program, issue.awaited));
  return parts.empty() ? "" : cat("  [", join(parts, ", "), ']');
}

// Where the jump at `from` goes on its way to `goal`: as late as possible, but not past it.
isa::Index destination(const Program& program, isa::Index from, isa::Index goal) {
  isa::Index best = program.code[from].target;
  for (const Jump& jump : std::ranges::equal_range(program.jumps, from, {}, &Jump::from)) {
    if (jump.to <= goal && (best > goal || jump.to > best)) best = jump.to;
  }
  return std::min(best, goal);
}

std::vector<Segment> way_of(const Program& program, const Finding& hazard) {
  std::vector<Segment> way;
  isa::Index first = hazard.producer != isa::kNoIndex ? hazard.producer : hazard.consumer;
  for (size_t i = 0; i < hazard.path.size(); ++i) {
    const isa::Index jump = hazard.path[i];
    way.push_back({std::min(first, jump), jump + 1});
    first = destination(program, jump,
                        i + 1 < hazard.path.size() ? hazard.path[i + 1] : hazard.consumer);
  }
  if (first > hazard.consumer) way.push_back({first, first + 1});
  way.push_back({std::min(first, hazard.consumer), hazard.consumer + 1});
  return way;
}

struct Recorder : Listener {
  std::vector<Issue> issues;

  void on_issue(const Issue& issue) override {
    if (issues.size() == 2 * kEndRows) issues.erase(issues.begin() + kEndRows);
    issues.push_back(issue);
  }
};

std::vector<Issue> issues_on_way(const Program& program, const Parameters& parameters,
                                 const Finding& hazard) {
  Recorder recorder;
  simulate_alone(Plan(program, parameters), std::make_unique<FixedPath>(way_of(program, hazard)),
                 recorder);
  return std::move(recorder.issues);
}

}  // namespace

const std::string_view kTimelineLegend =
    "= stalled   I issues   i still issuing   - executing   W result written   ~ cut short";

std::string draw_timeline(const Program& program, const Parameters& parameters,
                          std::span<const Issue> issues, std::span<const Finding> hazards) {
  const auto notes = hazard_notes(program, hazards);
  Chart chart(parameters[Parameter::issue_period]);
  std::string out = cat(
      "   issue   write   line  ",
      left(cat("one column: ", counted(parameters[Parameter::issue_period], "cycle")), kChartWidth),
      "  instruction\n");
  for (size_t i = 0; i < issues.size(); ++i) {
    const Issue& issue = issues[i];
    if (i > 0 && issue.arrival != issues[i - 1].done) out += "     ...\n";

    std::string remarks = cause_of(program, issue);
    for (auto [note, end] = notes.equal_range(issue.at); note != end; ++note)
      remarks += "  " + note->second;
    out += cat(right(cat(issue.issue), 8), right(writes(issue) ? cat(issue.result) : "", 8),
               right(place_of(program, issue.at), 7), "  ", chart.row(issue), "  ",
               left(std::string(program.places[issue.at].text), remarks.empty() ? 0 : kTextWidth),
               remarks, '\n');
  }
  return out;
}

std::string draw_hazard(const Program& program, const Parameters& parameters,
                        const Finding& hazard) {
  return draw_timeline(program, parameters, issues_on_way(program, parameters, hazard),
                       {&hazard, 1});
}

std::string draw_way(const Program& program, const Parameters& parameters, const Finding& hazard) {
  return draw_timeline(program, parameters, issues_on_way(program, parameters, hazard), {});
}

}  // namespace wavesim::sim::timing
