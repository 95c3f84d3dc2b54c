// What the passes know about one target: how to read, write and measure its instructions.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "exec/alu.h"
#include "hazards/rulebook.h"
#include "isa/decoder.h"
#include "opt/access.h"
#include "opt/alu.h"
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

class TargetInfo {
 public:
  // `target` has the wave size of the code. `rulebook` must outlive it.
  TargetInfo(const isa::Target& target, const hazards::Rulebook& rulebook,
             const sim::Parameters& parameters);

  const isa::Target& target() const { return target_; }
  const Catalog& alus() const { return alus_; }
  const AccessCatalog& accesses() const { return accesses_; }

  // Whether `text` needed the values of symbols to become this instruction.
  bool depends_on_symbols(const isa::Instruction& instruction, std::string_view text);

  // Throws InputError.
  isa::Instruction decode(std::string_view text);

  // `text`, if the target can run it.
  Encoded accept(std::string text);

  // The 32-bit result, given these 32-bit integers in place of its sources. Else unknown.
  exec::Scalar evaluate(const Alu& alu, std::span<const exec::Scalar> sources);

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
  std::map<const Signature*, exec::AluInstruction> prototypes_;
};

// A piece of code on its own has no address, so the cycles that it would lose to the alignment of
// instruction fetches are noise. These parameters leave them out.
sim::Parameters without_fetch_time(sim::Parameters parameters);

// With no cycles.
Cost size_of(std::span<const isa::Instruction> code);

}  // namespace wavesim::opt
