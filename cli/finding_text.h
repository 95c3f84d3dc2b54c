// Findings as text, in the manner of clang.
#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "cli/diagnostic.h"
#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::cli {

void print_finding(std::ostream& out, const Diagnostic& diagnostic, bool colour);
void print_gap(std::ostream& out, const Unread& unread, bool colour);

inline void print_finding(std::ostream& out, const isa::Program& program,
                          const isa::Finding& finding, bool colour) {
  print_finding(out, describe(program, finding), colour);
}
inline void print_gap(std::ostream& out, const isa::Program& program, const isa::Gap& gap,
                      bool colour) {
  print_gap(out, describe(program, gap), colour);
}

// `text` with each control character but the line feed replaced, so that it cannot steer a
// terminal. Its length stays the same.
std::string printable(std::string_view text);

}  // namespace wavesim::cli
