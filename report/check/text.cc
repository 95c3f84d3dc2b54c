#include "support/text.h"

#include <algorithm>

#include "report/check.h"
#include "report/finding_text.h"

namespace wavesim::report {
namespace {

// With the wrong target, nearly every line is a gap.
constexpr size_t kMaxGapsShown = 20;
constexpr int64_t kMaxSkipsShown = 20;

class TextReport : public CheckReport {
 public:
  TextReport(std::ostream& out, bool colour) : out_(out), colour_(colour) {}

  void add(const api::ProgramResult& result) override {
    if (result.state == api::ProgramResult::State::skipped &&
        result.skip == api::Skip::other_target && ++other_targets_ <= kMaxSkipsShown) {
      out_ << printable(skip_note(result)) << '\n';
    }
    const size_t shown = std::min(result.gaps.size(), kMaxGapsShown);
    for (size_t i = 0; i < shown; ++i) print_gap(out_, result.gaps[i], colour_);
    if (shown < result.gaps.size()) {
      out_ << printable(result.path) << ": note: and " << result.gaps.size() - shown
           << " more such places, which --format json lists\n";
    }
    print_findings(out_, result, colour_);
    out_.flush();
  }

  void finish(const api::CheckResult& result) override {
    const api::CheckSummary& summary = result.summary;
    if (!summary.by_rule.empty() || summary.gaps != 0) out_ << '\n';
    print_summary(out_, summary);
  }

 private:
  std::ostream& out_;
  bool colour_;
  int64_t other_targets_ = 0;
};

// "2 errors, 1 note"
std::string counts_text(const api::SeverityCounts& counts) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (counts[severity] != 0) parts.push_back(counted(counts[severity], name_of(severity)));
  }
  return join(parts, ", ");
}

void print_rules(std::ostream& out, const api::CheckSummary& summary) {
  size_t width = 0;
  for (const auto& [rule, counts] : summary.by_rule) width = std::max(width, rule.size());
  for (const auto& [rule, counts] : summary.by_rule) {
    out << "  " << printable(rule) << std::string(width + 2 - rule.size(), ' ')
        << counts_text(counts) << '\n';
  }
}

std::string findings_text(const api::CheckSummary& summary) {
  const bool hidden = summary.silenced + summary.known != 0;
  std::string text = counts_text(summary.findings);
  if (text.empty()) text = hidden ? "No new hazard found" : "No hazard found";
  text += cat(" in ", counted(summary.instructions, "instruction"),
              summary.complete() ? "" : ", as far as they could be checked");
  if (summary.silenced != 0) text += cat("; ", summary.silenced, " silenced by comments");
  if (summary.known != 0) text += cat("; ", summary.known, " in the baseline");
  return text;
}

std::string coverage_text(const api::CheckSummary& summary) {
  const auto share = [](const api::Coverage& coverage, std::string_view noun) {
    return cat(coverage.whole, " of ", counted(coverage.total, noun));
  };
  std::vector<std::string> shares;
  if (summary.kernels.total != 0 || summary.functions.total == 0) {
    shares.push_back(share(summary.kernels, "kernel"));
  }
  if (summary.functions.total != 0) shares.push_back(share(summary.functions, "function"));
  std::string text = join(shares, " and ") + " read whole";
  if (summary.programs > 1) text += cat(", in ", summary.programs, " programs");
  if (summary.skipped != 0) text += cat("; ", counted(summary.skipped, "other input"), " skipped");
  return text;
}

std::string skips_text(const api::CheckSummary& summary) {
  const auto words = [](api::Skip skip) {
    switch (skip) {
      case api::Skip::other_language: return " in another language";
      case api::Skip::no_code: return " with no AMD GPU code";
      case api::Skip::other_target: return " for another target";
      default: return " with no kernel that --kernel names";
    }
  };
  std::vector<std::string> parts;
  parts.reserve(summary.skips.size());
  for (const auto& [skip, count] : summary.skips) parts.push_back(cat(count, words(skip)));
  return cat("Skipped: ", join(parts, ", "), ". --format json names each.");
}

}  // namespace

std::unique_ptr<CheckReport> text_report(std::ostream& out, bool colour) {
  return std::make_unique<TextReport>(out, colour);
}

std::string skip_note(const api::ProgramResult& result) {
  constexpr std::string_view kError = ": error: ";
  std::string note = result.reason;
  const size_t at = note.rfind(kError);
  return at == std::string::npos ? note : note.replace(at, kError.size(), ": note: skipped: ");
}

void print_summary(std::ostream& out, const api::CheckSummary& summary) {
  out << findings_text(summary) << ". " << coverage_text(summary) << ".\n";
  if (summary.programs > 1 || summary.by_rule.size() > 1) print_rules(out, summary);
  print_lds_coverage(out, summary.lds);
  if (summary.skipped != 0) out << skips_text(summary) << '\n';
  if (summary.complete()) return;
  std::vector<std::string> lacks;
  if (summary.failed != 0) lacks.push_back(counted(summary.failed, "input"));
  if (summary.gaps != 0) lacks.push_back(counted(summary.gaps, "place"));
  out << "The check is incomplete: " << join(lacks, " and ") << " could not be read or followed.\n";
}

}  // namespace wavesim::report
