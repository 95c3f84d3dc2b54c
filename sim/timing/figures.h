// What the cycle clock knows about a chip. Every figure names its source.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/selector.h"
#include "isa/target.h"

namespace wavesim::sim::timing {

enum class Figure : uint8_t {
#define FIGURE(name, least, meaning) name,
#include "sim/timing/figures.inc"
#undef FIGURE
  count
};

inline constexpr size_t kFigureCount = static_cast<size_t>(Figure::count);

std::string_view name_of(Figure figure);
std::optional<Figure> find_figure(std::string_view name);

// Which of a SIMD's vector ALUs an instruction needs.
enum class Pipes : uint8_t {
  main,
  second,  // RDNA's transcendental unit.
  either,  // The second if it is free, which leaves the main one to another wave.
  spare,   // The main one, or the second if another wave has taken that.
  wide,    // The main one to issue, and then both.
  both,
  all,  // Both, and the matrix pipe.
};

// The cycles that one kind of instruction takes.
struct Cost {
  isa::Selector instructions;  // By class, opcode and passes only.
  int issue = 0;               // Until its wave may issue again.
  int busy = 0;                // Until its unit takes another; for an MFMA, for each pass.
  int latency = 0;  // Until its result is written; for memory and MFMA, on top of their own time.
  Pipes pipes = Pipes::main;
  std::string source;
};

struct Figures {
  struct Value {
    int value = 0;
    std::string source;
  };

  std::array<Value, kFigureCount> values;
  std::vector<Cost> costs;  // The first that matches counts.

  // Whether recordings of this family set the figures. If not, they are estimates.
  bool calibrated = false;

  int operator[](Figure figure) const { return values[static_cast<size_t>(figure)].value; }
  void set(Figure figure, int value, std::string source) {
    values[static_cast<size_t>(figure)] = {value, std::move(source)};
  }
};

Figures built_in_figures(const isa::Target& target);

// The "timing" section of a machine description.
nlohmann::ordered_json write_figures(const Figures& figures);

// Changes the figures that `section` states and keeps the rest. Throws InputError, which names the
// key at fault but no file.
void read_figures(const nlohmann::ordered_json& section, Figures& figures);

}  // namespace wavesim::sim::timing
