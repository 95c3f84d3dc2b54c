// The forms in which `check` reports.
#pragma once

#include <memory>
#include <ostream>

#include "cli/check/verdict.h"

namespace wavesim::hazards {
struct Table;
}

namespace wavesim::cli::check {

class Report {
 public:
  virtual ~Report() = default;

  virtual void add(const Verdict& verdict) = 0;
  virtual void finish(const Summary& summary) = 0;
};

// Text goes out as it comes. The others write nothing before `finish`, so no reader gets half a
// document.
std::unique_ptr<Report> text_report(std::ostream& out, bool colour);
std::unique_ptr<Report> json_report(std::ostream& out);
std::unique_ptr<Report> sarif_report(std::ostream& out, const hazards::Table& table);
std::unique_ptr<Report> kernel_list(std::ostream& out, bool as_json);

void print_summary(std::ostream& out, const Summary& summary);

}  // namespace wavesim::cli::check
