// Collects a trace's code and steps in whatever order a format gives them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "traces/dialect.h"
#include "traces/trace.h"

namespace wavesim::traces {

using RowId = uint32_t;

// One instruction of the code.
struct Row {
  std::string text;
  uint64_t address = 0;
  uint32_t line = 0;
  std::string kernel;  // If one starts here.
  std::string source;  // "kernel.hip:12"
};

class TraceBuilder {
 public:
  // A simulator's log prints instructions in a dialect, and in the order of their execution.
  // `written` code is listed too, but need not be a whole kernel.
  enum class Code : uint8_t { listed, logged, written };

  // Messages and findings name `file`. Throws InputError if the options name no target.
  TraceBuilder(std::string file, const TraceOptions& options, Code code);

  const isa::Target& target() const { return target_; }
  const Row& row(RowId id) const { return rows_[id].row; }
  RowId add_row(Row row);

  // The placement may be filled in until the trace is finished.
  size_t add_wave();
  Placement& placement(size_t wave) { return trace_.waves[wave]; }
  void add_step(size_t wave, RowId row, int64_t cycles = 0);

  // Frees the wave's buffer. It is cut off if its last step is no end.
  void end_wave(size_t wave);

  // Says that the trace lacks some of the wave's steps. Call it before end_wave().
  void add_gap(size_t wave, std::string reason);

  // Throws InputError if no wave has a step.
  Trace finish() &&;

 private:
  struct SeenRow {
    Row row;
    RowId jumps_to = isa::kNoIndex;  // A row that came next, and is not next in memory.
    bool executed = false;
  };

  struct OpenWave {
    std::vector<Step> buffer;
    RowId last = isa::kNoIndex;
    bool has_gap = false;
  };

  void flush(size_t wave, OpenWave& open);
  std::vector<RowId> order_rows();
  Program build_program(const std::vector<RowId>& order, Dialect::Reading reading) const;
  void add_other_reading(const std::vector<RowId>& order);
  std::string logged_text(const SeenRow& seen) const;
  bool may_stop_at(isa::Index at) const;
  void find_gaps(const std::vector<RowId>& order);

  std::string file_;
  const TraceOptions& options_;
  isa::Target target_;
  Code code_;
  Trace trace_;
  std::vector<SeenRow> rows_;
  std::map<size_t, OpenWave> open_;
  std::vector<std::pair<size_t, RowId>> last_rows_;
  std::vector<std::pair<RowId, std::string>> gaps_;
  int64_t steps_ = 0;
};

}  // namespace wavesim::traces
