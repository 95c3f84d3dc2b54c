// The target and wave size of a text, which have to be known before its first instruction is read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "asm/input.h"
#include "isa/target.h"

namespace wavesim::assembly {

bool names_target(std::string_view text);

// Whether the text names no target, but includes a file that may.
bool leaves_target_to_includes(std::string_view text);

// The target and wave size, from the text and the options. Throws InputError if they name no
// target, and NothingSelected if they name different ones.
isa::Target target_of(std::string_view text, const std::string& name, const LoadOptions& options);

// `stated` as `wanted` narrows it, to an XNACK mode or a generic target's member; none if they
// exclude each other.
std::optional<isa::Target> narrow(isa::Target stated, const std::optional<isa::Target>& wanted);

// Sets the wave size that the file states (0: none) or the options ask for. Throws InputError.
void settle_wave_size(isa::Target& target, int stated, const std::string& name,
                      const LoadOptions& options);

// The wave size that a line of metadata or of a kernel descriptor gives; 0 if it gives none.
int wave_size_in(std::string_view line, const isa::Symbols* symbols = nullptr);

}  // namespace wavesim::assembly
