#include <algorithm>
#include <vector>

#include "sim/timing/timeline.h"
#include "support/text.h"

namespace wavesim::sim::timing {
namespace {

constexpr size_t kChartWidth = 48;
constexpr Cycle kMaxPhaseColumns = 12;  // In columns; a longer one is cut short.
constexpr size_t kTextWidth = 44;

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
  std::string marks_of(const TimelineRow& row) {
    const Issue& issue = row.issue;
    const std::string waiting = phase('=', issue.issue - issue.arrival);
    const std::string issuing = 'I' + phase('i', issue.done - issue.issue - period_);
    const std::string running = row.is_late     ? "--?"
                                : writes(issue) ? phase('-', issue.result - issue.done) + 'W'
                                                : "";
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

std::string note_of(const Program& program, const HazardMark& mark) {
  const Finding& hazard = *mark.hazard;
  std::string what = cat("  <- ", name_of(hazard.kind), " hazard",
                         hazard.registers.empty() ? "" : " on " + name_of(hazard.registers));
  if (hazard.producer == isa::kNoIndex) return what;
  const std::string producer = "line " + place_of(program, hazard.producer);
  if (hazard.kind == HazardKind::order) return cat(what, ", after ", producer);
  return cat(what, ", after ", producer, ": ", hazard.kind == HazardKind::raw ? "reads" : "writes",
             " in cycle ", mark.access, ", ", producer,
             hazard.kind == HazardKind::war ? " reads" : " writes",
             mark.earlier_access ? cat(" in cycle ", *mark.earlier_access) : " late");
}

std::string cause_of(const Program& program, const TimelineRow& row) {
  const Issue& issue = row.issue;
  if (issue.issue != row.likely_issue) {
    return cat("  [at the fastest issue; likely in cycle ", row.likely_issue, ']');
  }
  std::vector<std::string> parts;
  for (size_t i = 0; i < kStallCount; ++i) {
    if (issue.stalls[i] != 0) parts.push_back(cat(kStallNames[i], ' ', issue.stalls[i]));
  }
  if (issue.awaited != isa::kNoIndex)
    parts.push_back("for line " + place_of(program, issue.awaited));
  return parts.empty() ? "" : cat("  [", join(parts, ", "), ']');
}

}  // namespace

const std::string_view kTimelineLegend =
    "= stalled   I issues   i still issuing   - executing   W result written   ~ cut short   "
    "? may be late";

std::string draw_timeline(const Program& program, const Parameters& parameters,
                          std::span<const TimelineRow> rows) {
  Chart chart(parameters[Parameter::issue_period]);
  std::string out = cat(
      "   issue   write   line  ",
      left(cat("one column: ", counted(parameters[Parameter::issue_period], "cycle")), kChartWidth),
      "  instruction\n");
  for (const TimelineRow& row : rows) {
    const Issue& issue = row.issue;
    if (row.follows_gap) out += "     ...\n";

    std::string remarks = cause_of(program, row);
    for (const isa::Index consumer : row.consumers) {
      remarks += "  <- producer for line " + place_of(program, consumer);
    }
    for (const HazardMark& mark : row.hazards) remarks += note_of(program, mark);
    const std::string written = row.is_late ? "late" : writes(issue) ? cat(issue.result) : "";
    out += cat(right(cat(issue.issue), 8), right(written, 8), right(place_of(program, issue.at), 7),
               "  ", chart.marks_of(row), "  ",
               left(std::string(program.places[issue.at].text), remarks.empty() ? 0 : kTextWidth),
               remarks, '\n');
  }
  return out;
}

}  // namespace wavesim::sim::timing
