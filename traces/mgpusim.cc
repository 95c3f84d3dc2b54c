// What MGPUSim's emulator logs under -debug-isa: a JSON array, or blocks of text in old versions.

#include <array>
#include <map>
#include <utility>

#include "traces/formats.h"
#include "traces/json_walker.h"
#include "traces/scanner.h"
#include "traces/trace_builder.h"

namespace wavesim::traces {
namespace {

// The emulator has neither a clock nor SIMDs, so its waves are dealt out over one compute unit.
constexpr int kSimds = 4;
constexpr int kSlots = 8;

struct Record {
  std::array<int64_t, 3> workgroup{};
  int64_t first_lane = 0;
  std::string text;
  std::optional<uint64_t> next_pc;  // It logs the state after the instruction.
  uint32_t line = 0;
};

class Waves {
 public:
  explicit Waves(TraceBuilder& builder) : builder_(builder) {}

  void add(const Record& record) {
    const auto [found, is_new] = running_.try_emplace({record.workgroup, record.first_lane});
    Running& wave = found->second;
    if (is_new) wave = {start(record), *record.next_pc - 4};

    const auto [row, is_first] =
        rows_.try_emplace({std::exchange(wave.pc, *record.next_pc), record.text});
    if (is_first) row->second = builder_.add_row({record.text, row->first.first, record.line});
    builder_.add_step(wave.id, row->second);
    if (record.text.starts_with("s_endpgm")) {
      builder_.end_wave(wave.id);
      running_.erase(found);
    }
  }

 private:
  struct Running {
    size_t id = 0;
    uint64_t pc = 0;
  };

  size_t start(const Record& record) {
    const size_t id = builder_.add_wave();
    const auto [x, y, z] = record.workgroup;
    // A later kernel uses the same workgroup numbers again.
    const auto [group, is_new] = groups_.try_emplace(record.workgroup);
    if (is_new || record.first_lane == 0) group->second = group_count_++;
    builder_.placement(id) = {.name = cat("wg", x, '_', y, '_', z, "_wf", record.first_lane),
                              .simd = static_cast<int>(id % kSimds),
                              .slot = static_cast<int>(id / kSimds % kSlots),
                              .workgroup = group->second};
    return id;
  }

  TraceBuilder& builder_;
  std::map<std::pair<std::array<int64_t, 3>, int64_t>, Running> running_;
  std::map<std::array<int64_t, 3>, uint32_t> groups_;
  uint32_t group_count_ = 0;
  std::map<std::pair<uint64_t, std::string>, RowId> rows_;
};

class ArrayReader : public JsonWalker {
 public:
  ArrayReader(Waves& waves, const Source& source) : waves_(waves), source_(source) {}

  bool empty = true;

 private:
  bool at(std::string_view key, size_t depth = 2) const {
    return levels().size() == depth && levels()[1].key == key;
  }

  void on_number(int64_t value) override {
    const auto bits = static_cast<uint64_t>(value);
    if (at("wg", 3) && levels()[2].index < 3) record_.workgroup[levels()[2].index] = value;
    if (at("wf")) record_.first_lane = value;
    if (at("PCLo")) record_.next_pc = record_.next_pc.value_or(0) | bits;
    if (at("PCHi")) record_.next_pc = record_.next_pc.value_or(0) | bits << 32U;
  }
  void on_text(std::string_view text) override {
    if (at("Inst")) record_.text = trim(text);
  }
  void on_close() override {
    if (levels().size() != 1) return;
    // The bracket has the first line, and each entry has one.
    record_.line = levels()[0].index + 2;
    if (!record_.next_pc) source_.fail(cat("entry ", levels()[0].index + 1, " has no `PCLo`"));
    if (record_.text.empty()) record_.text = "<not printed>";
    waves_.add(std::exchange(record_, {}));
    empty = false;
  }

  Waves& waves_;
  const Source& source_;
  Record record_;
};

void read_blocks(Source& source, Waves& waves) {
  std::optional<Record> record;
  while (const std::optional<std::string_view> line = source.next_line()) {
    Scanner scanner(*line);
    if (scanner.take("wg -")) {
      if (record) source.fail("the block before this one has no `PC:` line");
      const auto x = scanner.number_after("(");
      const auto y = scanner.number_after(",");
      const auto z = scanner.number_after(",");
      const auto first_lane = scanner.number_after("wf -");
      if (!x || !y || !z || !first_lane) source.fail("expected `wg - (x, y, z), wf - n`");
      record = {{static_cast<int64_t>(*x), static_cast<int64_t>(*y), static_cast<int64_t>(*z)},
                static_cast<int64_t>(*first_lane)};
    } else if (record && scanner.take("Inst:")) {
      record->text = scanner.rest();
      record->line = source.line();
    } else if (scanner.take("PC:")) {
      if (record) record->next_pc = scanner.number();
      if (!record || !record->next_pc || record->text.empty())
        source.fail("expected a `wg` line, an `Inst:` line and an address");
      waves.add(*std::exchange(record, {}));
    }
  }
  if (record) source.fail("the log is cut off before this instruction's `PC:` line");
}

}  // namespace

bool is_mgpusim_log(std::string_view head) {
  Scanner scanner(head);
  if (scanner.take("wg - (")) return true;
  return scanner.take("[") && (scanner.take("{") || scanner.take("]") || scanner.rest().empty());
}

Trace read_mgpusim_log(Source& source, const TraceOptions& options) {
  TraceBuilder builder(source.name(), options, TraceBuilder::Code::logged);
  Waves waves(builder);
  if (trim(source.head()).starts_with('[')) {
    ArrayReader reader(waves, source);
    reader.walk(source);
    if (reader.empty) {
      source.fail(
          "the log is empty; MGPUSim logs only the workgroup that its isadebugger.go names");
    }
  } else {
    read_blocks(source, waves);
  }
  return std::move(builder).finish();
}

}  // namespace wavesim::traces
