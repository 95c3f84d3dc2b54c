// RDNA thread traces decoded into tables: code.tsv, and an seN.tsv for one SIMD of each engine.

#include <map>
#include <utility>

#include "support/error.h"
#include "traces/formats.h"
#include "traces/scanner.h"
#include "traces/trace_builder.h"

namespace wavesim::traces {
namespace {

using RowIds = std::map<uint64_t, RowId>;

// The next line that is neither blank nor the header.
std::optional<Scanner> next_record(Source& source, std::string_view header) {
  while (const std::optional<std::string_view> line = source.next_line()) {
    const Scanner record(*line);
    if (!record.rest().empty() && !lowercase(record.rest()).starts_with(header)) return record;
  }
  return std::nullopt;
}

RowIds read_code(Source& source, TraceBuilder& builder) {
  RowIds rows;
  while (std::optional<Scanner> record = next_record(source, "pc")) {
    const std::optional<uint64_t> pc = record->number();
    if (!pc || record->rest().empty()) source.fail("expected an address and an instruction");
    if (!rows.empty() && *pc <= rows.rbegin()->first) source.fail("the addresses do not rise");
    rows[*pc] = builder.add_row({std::string(record->rest()), *pc, source.line()});
  }
  return rows;
}

class EngineReader {
 public:
  EngineReader(TraceBuilder& builder, const RowIds& rows, std::string name, uint32_t number)
      : builder_(builder), rows_(rows), name_(std::move(name)), number_(number) {}

  void read(Source& source) {
    while (std::optional<Scanner> record = next_record(source, "cycle")) {
      const std::optional<uint64_t> cycle = record->number();
      if (cycle && record->take("-")) continue;  // An execution event, which names no wave.
      const std::optional<uint64_t> slot = record->number();
      const std::optional<uint64_t> pc = record->number();
      if (!cycle || !slot || !pc || *cycle > kLatestTime || *slot > kHighestPlace ||
          record->word().empty()) {
        source.fail("expected a cycle, a slot, an address, a packet and an instruction");
      }
      const auto row = rows_.find(*pc);
      if (row == rows_.end()) source.fail(cat("code.tsv has no instruction at address ", *pc));
      if (Scanner(builder_.row(row->second).text).word() != record->word()) {
        source.fail(cat("code.tsv has `", builder_.row(row->second).text, "` at address ", *pc));
      }
      issue(static_cast<int>(*slot), row->second, static_cast<int64_t>(*cycle));
    }
    for (const auto& [slot, wave] : waves_) builder_.add_step(wave.id, wave.row, wave.cycles);
  }

 private:
  // A step is held back until the next shows how long a barrier kept the wave.
  struct Wave {
    size_t id;
    RowId row;
    int64_t issued;
    int64_t cycles = 1;
  };

  bool starts_with(RowId row, std::string_view prefix) const {
    return builder_.row(row).text.starts_with(prefix);
  }

  void issue(int slot, RowId row, int64_t cycle) {
    const auto found = waves_.find(slot);
    if (found == waves_.end()) {
      const size_t id = builder_.add_wave();
      builder_.placement(id) = {
          cat(name_, "_sl", slot, "_wv", launched_[slot]++), number_, 0, slot, {}, cycle};
      waves_.emplace(slot, Wave{id, row, cycle});
    } else {
      follow(found->second, row, cycle);
    }
    if (!starts_with(row, "s_endpgm")) return;
    // Its cycle is that of the wave's end, long after its issue.
    builder_.add_step(waves_.at(slot).id, row);
    builder_.end_wave(waves_.at(slot).id);
    waves_.erase(slot);
  }

  void follow(Wave& wave, RowId row, int64_t cycle) {
    const int64_t gap = cycle - wave.issued;
    const bool at_barrier = starts_with(wave.row, "s_barrier") && !starts_with(row, "s_endpgm");
    builder_.add_step(wave.id, wave.row, wave.cycles + (at_barrier ? gap - 1 : 0));
    // Some instructions leave no packet, s_delay_alu among them.
    for (RowId silent = first_silent(wave.row, row); silent < row; ++silent)
      builder_.add_step(wave.id, silent);
    wave = {wave.id, row, cycle, at_barrier ? 1 : gap};
  }

  // Where the wave went on after `from`, given that its next packet is for `to`.
  RowId first_silent(RowId from, RowId to) const {
    if (!starts_with(from, "s_branch") && !starts_with(from, "s_cbranch")) {
      return starts_with(from, "s_setpc") || starts_with(from, "s_swappc") ? to : from + 1;
    }
    Scanner branch(builder_.row(from).text);
    branch.word();
    const bool backward = branch.take("-");
    const auto dwords = static_cast<int16_t>(branch.number().value_or(0));
    const auto target =
        rows_.find(builder_.row(from).address + 4 + 4 * (backward ? -dwords : dwords));
    if (target == rows_.end()) return to;
    const bool taken = target->second <= to && (to <= from || target->second > from);
    return taken ? target->second : from + 1;
  }

  TraceBuilder& builder_;
  const RowIds& rows_;
  std::string name_;
  uint32_t number_;
  std::map<int, Wave> waves_;
  std::map<int, int> launched_;
};

}  // namespace

Trace read_packet_tables(const Folder& folder, const TraceOptions& options) {
  Source code(folder / "code.tsv");
  TraceBuilder builder(code.name(), options, TraceBuilder::Code::listed);
  if (!builder.target().is_rdna()) {
    code.fail(cat("this is a trace of an RDNA GPU, and --target says ", builder.target().name()));
  }
  const RowIds rows = read_code(code, builder);
  uint32_t engines = 0;
  for (const std::string& file : folder.files) {
    if (!glob_matches("se*.tsv", file)) continue;
    Source source(folder / file);
    EngineReader(builder, rows, file.substr(0, file.rfind('.')), engines++).read(source);
  }
  return std::move(builder).finish();
}

}  // namespace wavesim::traces
