// Runs a few instructions on one wave, and shows its registers as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "exec/alu.h"
#include "isa/decoder.h"
#include "support/text.h"

namespace wavesim::exec {

// v255 holds each lane's id. No other register is set.
class Snippet {
 public:
  explicit Snippet(const char* chip)
      : target(isa::parse_target(chip)), wave(target, target.wave_size) {
    for (int lane = 0; lane < wave.wave_size(); ++lane) vgpr(255).set_lane(lane, Scalar::of(lane));
  }

  Vector& vgpr(int number) { return wave.vector(isa::reg::kVgpr0 + number); }

  isa::Instruction decode(std::string_view text) const { return isa::Decoder(target).decode(text); }

  // Instructions are separated by semicolons.
  std::vector<AluInstruction> prepare(std::string_view code) const {
    std::vector<AluInstruction> prepared;
    for (const std::string_view text : split(code, ';')) {
      prepared.emplace_back(decode(text), target, wave.wave_size());
    }
    return prepared;
  }

  void run(std::string_view code) {
    for (const AluInstruction& instruction : prepare(code)) instruction.execute(wave);
  }

  // "s4", "vcc", "v1" for lane 0, or "v1@17".
  Scalar read(std::string_view name) const {
    const size_t at = name.find('@');
    const std::string text = cat("x ", name.substr(0, at));
    isa::Syntax syntax;
    syntax.parse(text);
    const isa::RegisterRange range = syntax.arguments()[0].range;
    if (!range.is_vector()) return wave.read(range);
    const int lane = at == std::string_view::npos ? 0 : std::stoi(std::string(name.substr(at + 1)));
    const Scalar low = wave.vector(range.first).lane(lane);
    return range.count == 1 ? low : Scalar::join(low, wave.vector(range.first + 1).lane(lane));
  }

  // Hexadecimal, with `?` for a digit that is not wholly known.
  std::string show(std::string_view name) const {
    const Scalar value = read(name);
    std::string digits;
    for (int shift = 0; shift == 0 || (shift < 64 && value.maybe_ones() >> shift != 0);
         shift += 4) {
      const Scalar digit = value.field(shift, 4);
      digits.insert(0, 1, digit.is_known() ? "0123456789abcdef"[digit.bits] : '?');
    }
    return digits;
  }

  const isa::Target target;
  Wave wave;
};

}  // namespace wavesim::exec
