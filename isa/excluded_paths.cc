#include "isa/excluded_paths.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "isa/text.h"
#include "isa/threading.h"

namespace wavesim::isa {

void soften_excluded_paths(const Program& program, const ControlFlow& flow,
                           std::vector<Finding>& findings, const Search& search) {
  std::vector<Index> past_a_branch;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::error || finding.producer == kNoIndex) continue;
    if (!finding.path.empty() ||
        flow.block_of(finding.producer) != flow.block_of(finding.consumer)) {
      past_a_branch.push_back(finding.consumer);
    }
  }
  const std::optional<ControlFlow> threaded = thread_comparisons(program, flow, past_a_branch);
  if (!threaded) return;
  std::optional<std::vector<Finding>> possible = search(*threaded);
  if (!possible) return;

  std::erase_if(findings, [&](const Finding& finding) {
    const auto here = std::ranges::equal_range(*possible, finding.consumer, {}, &Finding::consumer);
    return std::ranges::find(here, finding.rule, &Finding::rule) != here.end();
  });
  for (Finding& finding : findings) {
    if (!threaded->covers(finding.consumer)) continue;
    finding.severity = Severity::warning;
    finding.detail += cat(finding.detail.empty() ? "" : "; ",
                          "but this takes branches whose comparisons contradict each other");
  }
  findings.insert(findings.begin(), std::make_move_iterator(possible->begin()),
                  std::make_move_iterator(possible->end()));
  std::ranges::stable_sort(findings, {}, &Finding::consumer);
}

}  // namespace wavesim::isa
