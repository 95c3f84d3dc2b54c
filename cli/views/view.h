// What every view of a run starts from, and how views write numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/run/hazards.h"
#include "cli/run/program.h"
#include "cli/run/trace.h"

namespace wavesim::cli {

struct Subject {
  const isa::Program& program;
  const timing::Loops& loops;
  const timing::Figures& figures;
  const Workload& workload;
  Verdict verdict;
  std::vector<std::string> notes;

  // Of a program.
  std::span<const Itinerary> itineraries;
  int64_t iterations = 1;

  // Of a trace with times.
  std::optional<Recording> recording;
};

// "12,345"
std::string grouped(int64_t number);

// "1,200 cycles"
std::string grouped(int64_t number, std::string_view noun);

// "37%"; with `sign`, "+37%".
std::string percent(double share, bool sign = false);

// 0 if `whole` is.
inline double ratio(int64_t part, int64_t whole) {
  return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::string align_right(std::string_view text, size_t width);
std::string align_left(std::string_view text, size_t width);

// "12", or the address where there are no lines.
std::string line_of(const isa::Program& program, isa::Index at);

inline std::string_view name_of(timing::Stall cause) {
  return timing::kStallNames[static_cast<size_t>(cause)];
}

}  // namespace wavesim::cli
