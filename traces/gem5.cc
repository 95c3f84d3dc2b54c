// What gem5 logs under --debug-flags=GPUExec:
// TICK: OBJECT: CU0: WF[simd][slot]: wave[id] Executing inst: TEXT (pc: 0x100; seqNum: 1)

#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "traces/formats.h"
#include "traces/scanner.h"
#include "traces/trace_builder.h"

namespace wavesim::traces {
namespace {

constexpr std::string_view kMarker = "Executing inst:";
constexpr int64_t kDefaultTicksPerCycle = 1000;

struct Record {
  int64_t tick;
  std::tuple<uint32_t, int, int> place;  // Compute unit, SIMD and slot.
  uint64_t wave;
  std::string_view text;
  uint64_t pc;
};

std::optional<Record> parse(std::string_view line) {
  Scanner scanner(line);
  const std::optional<uint64_t> tick = scanner.number();
  const std::optional<uint64_t> unit = scanner.number_after(": CU");
  const std::optional<uint64_t> simd = scanner.number_after("WF[");
  const std::optional<uint64_t> slot = scanner.number_after("[");
  const std::optional<uint64_t> wave = scanner.number_after("wave[");
  if (!tick || !unit || !simd || !slot || !wave || !scanner.pass(kMarker)) return std::nullopt;
  const std::string_view text = trim(scanner.rest().substr(0, scanner.rest().find("(pc:")));
  const std::optional<uint64_t> pc = scanner.number_after("(pc:");
  if (!pc || !scanner.pass(")") || *tick > kLatestTime ||
      std::max({*unit, *simd, *slot}) > kHighestPlace) {
    return std::nullopt;
  }
  return Record{static_cast<int64_t>(*tick), {*unit, *simd, *slot}, *wave, text, *pc};
}

class LogReader {
 public:
  LogReader(Source& source, const TraceOptions& options)
      : source_(source), builder_(source.name(), options, TraceBuilder::Code::logged) {}

  Trace read() && {
    while (const std::optional<std::string_view> line = source_.next_line()) {
      if (line->find(kMarker) == std::string_view::npos) continue;
      const std::optional<Record> record = parse(*line);
      if (!record)
        source_.fail("the line is cut off, or is not gem5's `Executing inst: TEXT (pc: ...)`");
      add(*record);
    }
    // The log does not state the clock, but every tick in it is a whole number of cycles.
    const int64_t cycle =
        tick_step_ % kDefaultTicksPerCycle == 0 ? kDefaultTicksPerCycle : tick_step_;
    for (size_t wave = 0; wave < waves_; ++wave) builder_.placement(wave).start /= cycle;
    return std::move(builder_).finish();
  }

 private:
  struct Occupant {
    uint64_t id;
    size_t wave;
  };

  void add(const Record& record) {
    if (waves_ == 0) first_tick_ = record.tick;
    tick_step_ = std::gcd(tick_step_, record.tick - first_tick_);
    const size_t wave = wave_of(record);
    builder_.add_step(wave, row_of(record));
    if (record.text.starts_with("s_endpgm")) {
      builder_.end_wave(wave);
      occupants_.erase(record.place);
    }
  }

  size_t wave_of(const Record& record) {
    const auto found = occupants_.find(record.place);
    if (found != occupants_.end()) {
      if (found->second.id == record.wave) return found->second.wave;
      builder_.end_wave(found->second.wave);
    }
    const auto [unit, simd, slot] = record.place;
    const size_t wave = builder_.add_wave();
    ++waves_;
    std::string name = cat("cu", unit, "_sm", simd, "_sl", slot, "_wv", record.wave);
    if (const int earlier = names_[name]++) name += cat('_', earlier + 1);
    builder_.placement(wave) = {std::move(name), unit, simd, slot, {}, record.tick};
    occupants_[record.place] = {record.wave, wave};
    return wave;
  }

  RowId row_of(const Record& record) {
    const auto [found, is_new] = rows_.try_emplace(record.pc);
    if (is_new)
      found->second = builder_.add_row({std::string(record.text), record.pc, source_.line()});
    const Row& row = builder_.row(found->second);
    if (row.text != record.text)
      source_.fail(cat("line ", row.line, " has `", row.text, "` at the same pc"));
    return found->second;
  }

  Source& source_;
  TraceBuilder builder_;
  std::unordered_map<uint64_t, RowId> rows_;
  std::map<std::tuple<uint32_t, int, int>, Occupant> occupants_;
  std::unordered_map<std::string, int> names_;  // A later dispatch may use a wave's id again.
  size_t waves_ = 0;
  int64_t first_tick_ = 0;
  int64_t tick_step_ = 0;
};

}  // namespace

bool is_gem5_log(std::string_view head) {
  if (head.starts_with("gem5 Simulator System")) return true;
  const size_t marker = head.find(": WF[");
  if (marker == std::string_view::npos) return false;
  Scanner line(head.substr(head.rfind('\n', marker) + 1));
  return line.number() && line.take(":");
}

Trace read_gem5_log(Source& source, const TraceOptions& options) {
  Trace trace = LogReader(source, options).read();
  trace.notes.emplace_back("gem5 logs only the low four bits of vmcnt, and no DPP or SDWA operand");
  return trace;
}

}  // namespace wavesim::traces
