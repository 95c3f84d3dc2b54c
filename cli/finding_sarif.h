#pragma once

#include <ostream>
#include <span>
#include <string>

#include "isa/finding.h"
#include "isa/program.h"

namespace wavesim::cli {

// A SARIF log of one program, in the form that `check` writes. `path` is the file that was read.
void print_sarif(std::ostream& out, const std::string& path, const isa::Program& program,
                 std::span<const isa::Finding> findings, std::span<const isa::Gap> gaps);

}  // namespace wavesim::cli
