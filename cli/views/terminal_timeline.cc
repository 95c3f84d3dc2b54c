#include "cli/views/terminal_timeline.h"

#include <algorithm>

#include "cli/finding_text.h"
#include "sim/timing/timeline.h"

namespace wavesim::cli {
namespace {

constexpr size_t kMostHazards = 20;

}  // namespace

void TerminalTimeline::on_issue(const timing::Issue& issue) {
  if (issue.wave == wave_ && ++seen_ > skipped_ && std::ssize(issues_) < rows_)
    issues_.push_back(issue);
}

// Whether the wave goes from the producer to the consumer by the hazard's own branches.
bool TerminalTimeline::shows(const isa::Finding& hazard) const {
  const isa::Index first = hazard.producer != isa::kNoIndex ? hazard.producer : hazard.consumer;
  bool open = false;
  size_t jumps = 0;
  for (size_t i = 0; i < issues_.size(); ++i) {
    if (i > 0 && issues_[i].at != issues_[i - 1].at + 1) {
      const isa::Index from = issues_[i - 1].at;
      const bool next_iteration =
          subject_.program.code[from].target != issues_[i].at && hazard.path.empty();
      const bool on_path = jumps < hazard.path.size() && hazard.path[jumps] == from;
      open &= next_iteration || on_path;
      if (on_path) ++jumps;
    }
    if (issues_[i].at == hazard.consumer &&
        (first == hazard.consumer || (open && jumps == hazard.path.size()))) {
      return true;
    }
    if (issues_[i].at == first) {
      open = true;
      jumps = 0;
    }
  }
  return false;
}

void TerminalTimeline::print(std::ostream& out) const {
  const isa::Program& program = subject_.program;
  const std::vector<isa::Finding>& findings = subject_.verdict.findings;
  std::vector<isa::Finding> here;
  std::vector<isa::Finding> elsewhere;
  for (const isa::Finding& hazard : findings) (shows(hazard) ? here : elsewhere).push_back(hazard);

  out << "Timeline of " << printable(subject_.workload.waves[wave_].name) << '\n'
      << timing::kTimelineLegend << "\n\n"
      << printable(timing::draw_timeline(program, subject_.figures, issues_, here));
  if (const int64_t more = seen_ - skipped_ - std::ssize(issues_); more > 0) {
    out << "     ... and " << grouped(more, "more instruction")
        << ", which --skip and --rows can show\n";
  }
  for (const isa::Finding& hazard :
       std::span(elsewhere).first(std::min(elsewhere.size(), kMostHazards))) {
    out << "\nThe hazard at line " << line_of(program, hazard.consumer)
        << ", timed from its producer\n"
        << printable(timing::draw_hazard(program, subject_.figures, hazard));
  }
  if (elsewhere.size() > kMostHazards)
    out << "\n... and " << grouped(std::ssize(elsewhere) - kMostHazards, "more hazard") << '\n';
}

}  // namespace wavesim::cli
