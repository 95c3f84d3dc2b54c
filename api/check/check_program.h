#pragma once

#include "api/check.h"
#include "hazards/rulebook.h"

namespace wavesim::api {

// The part of check() that sees one program. Baselines and --werror come after it.
ProgramResult check_program(assembly::Input input, const hazards::Rulebook& rulebook,
                            const CheckOptions& options);

}  // namespace wavesim::api
