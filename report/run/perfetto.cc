#include <nlohmann/json.hpp>

#include "api/json.h"
#include "report/run/parts.h"
#include "support/text.h"

namespace wavesim::report {
namespace {

std::string json_string(std::string_view text) { return api::compact_text(api::Json(text)); }

class EventList {
 public:
  explicit EventList(const RunResult& run) : run_(run), names_(run.program->size()) {}

  void add_names() {
    const Workload& workload = run_.workload;
    for (size_t batch = 0; batch < workload.batches.size(); ++batch) {
      add(cat(R"("ph":"M","name":"process_name","pid":)", batch + 1, R"(,"args":{"name":)",
              json_string(workload.batches[batch].name), '}'));
    }
    for (timing::WaveId wave = 0; wave < workload.waves.size(); ++wave) {
      add(cat(R"("ph":"M","name":"thread_name",)", track(wave), R"(,"args":{"name":)",
              json_string(workload.waves[wave].name), '}'));
    }
  }

  void add_wave(timing::WaveId id, const History::Wave& wave) {
    const std::string where = track(id);
    timing::Cycle now = wave.start;
    for (const History::Entry& entry : wave.entries) {
      const std::string_view cause = name_of(entry.cause);
      const auto slice = [&](std::string_view name, std::string_view category, int cycles) {
        add(cat(R"("ph":"X","name":)", name, R"(,"cat":")", category, "\",", where, R"(,"ts":)",
                now, R"(,"dur":)", cycles, arguments(entry)));
        now += cycles;
      };
      if (entry.issuing == 0) {
        slice(text_of(entry.at), entry.stalled != 0 ? cause : "control", entry.stalled);
        continue;
      }
      if (entry.stalled != 0) slice(cat("\"stall: ", cause, '"'), cause, entry.stalled);
      const bool has_unit = entry.unit != timing::Unit::none;
      slice(text_of(entry.at),
            has_unit ? timing::kUnitNames[static_cast<size_t>(entry.unit)] : "control",
            entry.issuing);
    }
  }

  std::string finish(bool complete) && {
    return cat(R"({"otherData":{"schema":1,"time unit":"1 us is 1 cycle","complete":)",
               complete ? "true" : "false", "},\"traceEvents\":[\n", events_, "\n]}\n");
  }

 private:
  void add(const std::string& fields) {
    events_ += cat(events_.empty() ? "{" : ",\n{", fields, '}');
  }

  std::string track(timing::WaveId wave) const {
    return cat(R"("pid":)", run_.workload.waves[wave].batch + 1, R"(,"tid":)", wave + 1);
  }

  const std::string& text_of(isa::Index at) {
    if (names_[at].empty()) names_[at] = json_string(run_.program->places[at].text);
    return names_[at];
  }

  std::string arguments(const History::Entry& entry) {
    std::string text = cat(R"(,"args":{"line":)", run_.program->places[entry.at].line);
    if (entry.running != 0) text += cat(R"(,"result after":)", entry.running);
    if (entry.awaited != isa::kNoIndex) text += cat(R"(,"waits for":)", text_of(entry.awaited));
    return text + '}';
  }

  const RunResult& run_;
  std::vector<std::string> names_;  // By instruction, as JSON.
  std::string events_;
};

}  // namespace

std::string perfetto_trace(const RunResult& run) {
  const History& history = *run.history;
  EventList events(run);
  events.add_names();
  for (timing::WaveId id = 0; id < history.waves.size(); ++id)
    events.add_wave(id, history.waves[id]);
  return std::move(events).finish(history.complete);
}

}  // namespace wavesim::report
