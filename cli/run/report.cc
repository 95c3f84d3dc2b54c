#include "cli/run/report.h"

#include <algorithm>

#include "cli/common_options.h"
#include "cli/finding_sarif.h"
#include "cli/finding_text.h"
#include "cli/progress_bar.h"
#include "cli/views/page.h"
#include "cli/views/perfetto.h"
#include "cli/views/terminal_timeline.h"
#include "cli/write_file.h"
#include "isa/error.h"

namespace wavesim::cli {
namespace {

using isa::cat;

constexpr int64_t kDefaultRows = 200;
constexpr int64_t kMostRows = 1'000'000;

class Progress : public timing::Listener {
 public:
  Progress(const Console& console, int64_t steps) : bar_(console), steps_(steps) {}

  void on_issue(const timing::Issue& /*issue*/) override {
    if (++done_ % kInterval == 0) bar_.show(ratio(done_, steps_), "simulating");
  }

 private:
  static constexpr int64_t kInterval = 1 << 19;

  ProgressBar bar_;
  int64_t steps_;
  int64_t done_ = 0;
};

timing::WaveId chosen_wave(const Workload& workload, const Arguments& arguments) {
  if (!arguments.has("wave")) return 0;
  const std::string name = arguments.text("wave");
  const auto found = std::ranges::find(workload.waves, name, &Workload::Wave::name);
  if (found == workload.waves.end()) {
    throw isa::InputError(cat("--wave: no wave is called `", name, "`; the first is `",
                              workload.waves.front().name, '`'));
  }
  return found - workload.waves.begin();
}

struct Views {
  Views(const Subject& subject, const Arguments& arguments) : summary(subject) {
    if (arguments.has("listing") || arguments.has("html"))
      listeners.push_back(&listing.emplace(subject));
    if (arguments.has("perfetto") || arguments.has("html"))
      listeners.push_back(&history.emplace(subject.workload));
    if (arguments.has("timeline")) {
      listeners.push_back(
          &timeline.emplace(subject, chosen_wave(subject.workload, arguments),
                            arguments.number("skip", 0, timing::kMostSteps).value_or(0),
                            arguments.number("rows", 1, kMostRows).value_or(kDefaultRows)));
    }
  }

  Summary summary;
  std::optional<Listing> listing;
  std::optional<History> history;
  std::optional<TerminalTimeline> timeline;
  std::vector<timing::Listener*> listeners = {&summary};
};

std::string closing_line(const Verdict& verdict) {
  const int64_t errors =
      std::ranges::count(verdict.findings, isa::Severity::error, &isa::Finding::severity);
  const int64_t warnings = std::ssize(verdict.findings) - errors;
  const std::string found = verdict.findings.empty() ? "No hazard happened"
                                                     : cat(grouped(errors, "error"), " and ",
                                                           grouped(warnings, "warning"));
  return found +
         (verdict.gaps.empty() ? "." : " in what could be followed; the run is incomplete.");
}

void print_text(const Subject& subject, const Views& views, bool listed, const Console& console) {
  const Verdict& verdict = subject.verdict;
  for (const isa::Finding& finding : verdict.findings)
    print_finding(console.out, subject.program, finding, console.colour);
  for (const isa::Gap& gap : verdict.gaps)
    print_gap(console.out, subject.program, gap, console.colour);
  if (!verdict.findings.empty() || !verdict.gaps.empty()) console.out << '\n';
  if (views.timeline) {
    views.timeline->print(console.out);
    console.out << '\n';
  }
  if (listed) {
    views.listing->print(console.out);
    console.out << '\n';
  }
  views.summary.print(console.out);
  console.out << '\n' << closing_line(verdict) << '\n';
}

}  // namespace

Status simulate_and_report(Subject& subject, const Arguments& arguments, const Console& console) {
  apply_werror(arguments, subject.verdict.findings);
  if (!subject.figures.calibrated) {
    subject.notes.push_back(cat("cycles on ", subject.program.target.chip->name,
                                " are estimates: no recording of that chip set the figures"));
  }
  Views views(subject, arguments);
  {
    Progress progress(console, subject.workload.steps);
    std::vector<timing::Listener*> listeners = views.listeners;
    if (console.progress) listeners.push_back(&progress);
    subject.workload.simulate(timing::Plan(subject.program, subject.figures), listeners);
  }

  if (arguments.has("html")) {
    write_file(arguments.text("html"),
               html_page(subject, views.summary, *views.listing, *views.history));
  }
  if (arguments.has("perfetto"))
    write_file(arguments.text("perfetto"), perfetto_trace(subject, *views.history));
  if (views.history && !views.history->complete()) {
    subject.notes.push_back(cat("the timeline that was written holds only the first ",
                                grouped(History::kMostEntries, "instruction")));
  }
  if (arguments.text("format") == "json") {
    print_run_json(console.out, subject, views.summary,
                   arguments.has("listing") ? &*views.listing : nullptr);
  } else if (arguments.text("format") == "sarif") {
    print_sarif(console.out, subject.program.files.front(), subject.program,
                subject.verdict.findings, subject.verdict.gaps);
  } else {
    print_text(subject, views, arguments.has("listing"), console);
  }
  return status_of(subject.verdict.findings, subject.verdict.gaps.empty());
}

}  // namespace wavesim::cli
