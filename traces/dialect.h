// gem5 and MGPUSim print instructions in ways that no assembler takes: operands are left out or
// added, and a register stands for a whole tuple. The opcode table says what was meant.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "isa/decoder.h"
#include "isa/target.h"

namespace wavesim::traces {

class Dialect {
 public:
  // gem5 does not print whether an MFMA's registers are AGPRs, nor whether a flat atomic returns.
  enum class Reading : uint8_t {
    as_printed,  // They are VGPRs, and it does.
    other,       // They are AGPRs, and it does not.
  };

  Dialect(const isa::Target& target, Reading reading)
      : target_(target), reading_(reading), decoder_(target) {}

  static bool is_ambiguous(std::string_view text);

  // To be told each instruction of the log, before any is translated.
  void observe(std::string_view text);

  // The instruction as an assembler spells it, or unchanged if no reading fits.
  std::string translate(const std::string& logged);

 private:
  bool decodes(std::string_view text);
  std::string restore_operands(const std::string& text) const;

  isa::Target target_;
  Reading reading_;
  std::set<uint64_t> written_agprs_;
  isa::Decoder decoder_;
};

}  // namespace wavesim::traces
