#include "cli/finding_sarif.h"

#include "cli/check/report.h"
#include "hazards/table.h"

namespace wavesim::cli {

void print_sarif(std::ostream& out, const std::string& path, const isa::Program& program,
                 std::span<const isa::Finding> findings, std::span<const isa::Gap> gaps) {
  check::Verdict verdict = {.path = path};
  for (const isa::Finding& finding : findings) {
    verdict.diagnostics.push_back(describe(program, finding));
  }
  for (const isa::Gap& gap : gaps) verdict.gaps.push_back(describe(program, gap));
  check::Summary summary;
  summary.add(verdict);

  const hazards::Table no_descriptions;
  const std::unique_ptr<check::Report> report = check::sarif_report(out, no_descriptions);
  report->add(verdict);
  report->finish(summary);
}

}  // namespace wavesim::cli
