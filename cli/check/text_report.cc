#include <algorithm>

#include "cli/check/report.h"
#include "cli/finding_text.h"
#include "isa/text.h"

namespace wavesim::cli::check {
namespace {

using isa::cat;
using isa::counted;
using isa::Severity;

// With the wrong target, nearly every line is a gap.
constexpr size_t kMostGapsShown = 20;
constexpr int64_t kMaxSkipsShown = 20;

class TextReport : public Report {
 public:
  TextReport(std::ostream& out, bool colour) : out_(out), colour_(colour) {}

  void add(const Verdict& verdict) override {
    if (verdict.state == Verdict::State::skipped && verdict.skip == Skip::other_target &&
        ++other_targets_ <= kMaxSkipsShown) {
      out_ << printable(skip_note(verdict)) << '\n';
    }
    const size_t shown = std::min(verdict.gaps.size(), kMostGapsShown);
    for (size_t i = 0; i < shown; ++i) print_gap(out_, verdict.gaps[i], colour_);
    if (shown < verdict.gaps.size()) {
      out_ << printable(verdict.path) << ": note: and " << verdict.gaps.size() - shown
           << " more such places, which --format json lists\n";
    }
    for (const Diagnostic& diagnostic : verdict.diagnostics) {
      print_finding(out_, diagnostic, colour_);
    }
    out_.flush();
  }

  void finish(const Summary& summary) override {
    if (!summary.by_rule.empty() || summary.gaps != 0) out_ << '\n';
    print_summary(out_, summary);
  }

 private:
  std::ostream& out_;
  bool colour_;
  int64_t other_targets_ = 0;
};

// "2 errors, 1 note"
std::string counts_text(const SeverityCounts& counts) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (counts[severity] != 0) parts.push_back(counted(counts[severity], name_of(severity)));
  }
  return isa::join(parts, ", ");
}

void print_rules(std::ostream& out, const Summary& summary) {
  size_t width = 0;
  for (const auto& [rule, counts] : summary.by_rule) width = std::max(width, rule.size());
  for (const auto& [rule, counts] : summary.by_rule) {
    out << "  " << printable(rule) << std::string(width + 2 - rule.size(), ' ')
        << counts_text(counts) << '\n';
  }
}

std::string findings_text(const Summary& summary) {
  const bool hidden = summary.silenced + summary.known != 0;
  std::string text = counts_text(summary.findings);
  if (text.empty()) text = hidden ? "No new hazard found" : "No hazard found";
  text += cat(" in ", counted(summary.instructions, "instruction"),
              summary.complete() ? "" : ", as far as they could be checked");
  if (summary.silenced != 0) text += cat("; ", summary.silenced, " silenced by comments");
  if (summary.known != 0) text += cat("; ", summary.known, " in the baseline");
  return text;
}

std::string coverage_text(const Summary& summary) {
  const auto share = [](const Coverage& coverage, std::string_view noun) {
    return cat(coverage.whole, " of ", counted(coverage.total, noun));
  };
  std::vector<std::string> shares;
  if (summary.kernels.total != 0 || summary.functions.total == 0) {
    shares.push_back(share(summary.kernels, "kernel"));
  }
  if (summary.functions.total != 0) shares.push_back(share(summary.functions, "function"));
  std::string text = isa::join(shares, " and ") + " read whole";
  if (summary.programs > 1) text += cat(", in ", summary.programs, " programs");
  if (summary.skipped != 0) text += cat("; ", counted(summary.skipped, "other input"), " skipped");
  return text;
}

std::string skips_text(const Summary& summary) {
  const auto words = [](Skip skip) {
    switch (skip) {
      case Skip::other_language: return " in another language";
      case Skip::no_code: return " with no AMD GPU code";
      case Skip::other_target: return " for another target";
      default: return " with no kernel that --kernel names";
    }
  };
  std::vector<std::string> parts;
  for (const auto& [skip, count] : summary.skips) parts.push_back(cat(count, words(skip)));
  return cat("Skipped: ", isa::join(parts, ", "), ". --format json names each.");
}

}  // namespace

std::unique_ptr<Report> text_report(std::ostream& out, bool colour) {
  return std::make_unique<TextReport>(out, colour);
}

void print_summary(std::ostream& out, const Summary& summary) {
  out << findings_text(summary) << ". " << coverage_text(summary) << ".\n";
  if (summary.programs > 1 || summary.by_rule.size() > 1) print_rules(out, summary);
  if (summary.skipped != 0) out << skips_text(summary) << '\n';
  if (summary.complete()) return;
  std::vector<std::string> lacks;
  if (summary.failed != 0) lacks.push_back(counted(summary.failed, "input"));
  if (summary.gaps != 0) lacks.push_back(counted(summary.gaps, "place"));
  out << "The check is incomplete: " << isa::join(lacks, " and ")
      << " could not be read or followed.\n";
}

}  // namespace wavesim::cli::check
