// What the passes know about one target: how to read, write and measure its instructions.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hazards/rulebook.h"
#include "isa/decoder.h"
#include "opt/access.h"
#include "opt/catalog.h"
#include "opt/report.h"
#include "program/program.h"
#include "sim/machines/parameters.h"

namespace wavesim::opt {

// The text of an instruction, or why there is none.
struct Encoded {
  std::string text;
  std::string_view fault;

  explicit operator bool() const { return !text.empty(); }
};

class Toolkit {
 public:
  // `target` has the wave size of the code. `rulebook` must outlive it.
  Toolkit(const isa::Target& target, const hazards::Rulebook& rulebook,
          const sim::Parameters& parameters);

  const isa::Target& target() const { return target_; }
  const Catalog& alus() const { return alus_; }
  const AccessCatalog& accesses() const { return accesses_; }

  // Null if the text holds a symbol. Valid until the next call.
  const isa::Syntax* parse(std::string_view text);

  // Throws InputError.
  isa::Instruction decode(std::string_view text);

  // `text`, if the target can run it.
  Encoded accept(std::string text);

  // Of straight-line code on its own, once it is padded.
  Cost measure(std::vector<isa::Instruction> code, std::span<const std::string_view> texts) const;

 private:
  isa::Target target_;
  const hazards::Rulebook& rulebook_;
  sim::Parameters parameters_;
  Catalog alus_;
  AccessCatalog accesses_;
  isa::Decoder decoder_;
  isa::Syntax syntax_;
};

// A piece of code on its own has no address, so the cycles that it would lose to the alignment of
// instruction fetches are noise. These figures leave them out.
sim::Parameters without_fetch_time(sim::Parameters parameters);

// With no cycles.
Cost size_of(std::span<const isa::Instruction> code);

}  // namespace wavesim::opt
