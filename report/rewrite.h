// The reports of `fix` and `opt`. docs/opt.md describes the second.
#pragma once

#include <ostream>

#include "api/fix.h"
#include "api/opt.h"

namespace wavesim::report {

void print_fix_text(std::ostream& out, const api::FixResult& result);

void print_opt_text(std::ostream& out, const api::OptResult& result, bool colour);
void print_opt_json(std::ostream& out, const api::OptResult& result);

// Says why a text with several builds was left as it is; nothing for any other.
void print_builds(std::ostream& out, const api::RewriteResult& result);

}  // namespace wavesim::report
