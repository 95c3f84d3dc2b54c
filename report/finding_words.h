// The sentences around a finding, which text and SARIF share.
#pragma once

#include <string>
#include <string_view>

#include "api/diagnostic.h"

namespace wavesim::report {

// "v4 is written here; 2 wait states are due and 0 pass"
std::string producer_note(const api::Diagnostic& diagnostic);

// "this waits for vmcnt(2), but vmcnt(1) is due"
std::string short_wait_note(const api::Diagnostic& diagnostic);

// The remedy, with the cycles that it saves if they are known.
std::string remedy_note(const api::Diagnostic& diagnostic);

std::string macro_note(const api::MacroCall& call);

inline constexpr std::string_view kSourceNote = "compiled from this line";
inline constexpr std::string_view kPathNote = "on the path that takes this jump";

// What stands for a rule in the report of a gap.
inline constexpr std::string_view kIncompleteRule = "incomplete";

}  // namespace wavesim::report
