// Fits the clock's free parameters to thread traces, and scores each trace with parameters that
// were fitted without it.
//
//   fit [--all-only] TARGET=FOLDER...
//
// It prints tab-separated lines: `parameter NAME VALUE` for the fit to all traces, then
// `held-out FOLDER A B C` with the error outside waits and barriers per wave (A) and in sum (B),
// and that on all cycles per wave (C).

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "api/run/trace.h"
#include "support/error.h"
#include "traces/read.h"

namespace wavesim {
namespace {

namespace timing = sim::timing;
using sim::Parameter;
using timing::Cycle;

struct FreeParameter {
  Parameter parameter;
  std::vector<int> choices;
};

// Every search starts from the middle of each list, not from the built-in parameters, which have
// seen all the traces.
const std::vector<FreeParameter> kFreeParameters = {
    {Parameter::vmem_load_cycles, {32, 40, 48, 56, 64, 72, 80}},
    {Parameter::vmem_store_cycles, {40, 56, 72, 88, 104}},
    {Parameter::vmem_latency, {500, 700, 900, 1100, 1300}},
    {Parameter::vmem_first_access, {0, 200, 400, 600, 800}},
    {Parameter::vmem_queue, {12, 14, 16, 18, 20}},
    {Parameter::l2_latency, {100, 200, 300, 400, 500}},
    {Parameter::l2_share, {0, 32, 64, 96, 128}},
    {Parameter::smem_latency, {400, 550, 700, 850, 1000}},
    {Parameter::lds_queue, {8, 12, 16}},
    {Parameter::valu_surge, {28, 36, 44, 52, 60}},
    {Parameter::valu_sleep, {50, 100, 200, 400, 800}},
};

// For each free parameter, which of its choices.
using Setting = std::vector<int>;

// The relative error of some kind of cycles.
struct Error {
  double per_wave = 0;  // The mean of each wave's.
  double in_sum = 0;

  Error(const std::vector<Cycle>& predicted, const std::vector<Cycle>& recorded) {
    const auto relative = [](Cycle guess, Cycle truth) {
      return static_cast<double>(std::abs(guess - truth)) /
             static_cast<double>(std::max<Cycle>(truth, 1));
    };
    for (size_t i = 0; i < predicted.size(); ++i) {
      per_wave += relative(predicted[i], recorded[i]) / static_cast<double>(predicted.size());
    }
    in_sum = relative(std::reduce(predicted.begin(), predicted.end()),
                      std::reduce(recorded.begin(), recorded.end()));
  }
};

struct Errors {
  Error working;  // Outside counter waits and barriers.
  Error all;

  // Without the sum, a fit would err low wherever waves differ much. All cycles count for least,
  // as they depend on what is in the caches.
  double loss() const { return working.per_wave + 0.25 * working.in_sum + 0.1 * all.per_wave; }
};

struct Tally : timing::Listener {
  std::vector<Cycle> all;
  std::vector<Cycle> working;

  explicit Tally(size_t waves) : all(waves), working(waves) {}

  void on_issue(const timing::Issue& issue) override {
    all[issue.wave] += issue.cycles();
    working[issue.wave] += issue.cycles() - issue.stalls.of(timing::Stall::counter) -
                           issue.stalls.of(timing::Stall::barrier);
  }
};

// The fit replays each trace hundreds of times, so its paths are read once.
api::Workload with_paths_in_memory(api::Workload workload) {
  std::vector<std::vector<timing::Segment>> paths(workload.waves.size());
  for (timing::WaveId wave = 0; wave < paths.size(); ++wave) {
    for (const auto path = workload.open(wave); const auto segment = path->next();) {
      paths[wave].push_back(*segment);
    }
  }
  workload.open = [paths](timing::WaveId wave) {
    return std::make_unique<timing::FixedPath>(paths[wave]);
  };
  return workload;
}

// A trace, and its errors with each setting that any fold has tried.
class Sample {
 public:
  Sample(std::string folder, api::Trace trace)
      : folder_(std::move(folder)),
        trace_(std::move(trace)),
        workload_(with_paths_in_memory(api::workload_of(trace_))),
        parameters_(sim::built_in_parameters(trace_.program.target)),
        plan_(trace_.program, parameters_) {
    for (const api::Recording::Wave& wave : api::recording_of(trace_).waves) {
      recorded_.all.push_back(wave.cycles);
      recorded_.working.push_back(wave.cycles - wave.counter - wave.barrier);
    }
  }

  const std::string& folder() const { return folder_; }

  const Errors& errors(const Setting& setting) {
    const auto known = errors_.find(setting);
    return (known != errors_.end() ? known : errors_.emplace(setting, measure(setting)).first)
        ->second;
  }

 private:
  Errors measure(const Setting& setting) {
    for (size_t i = 0; i < setting.size(); ++i) {
      parameters_.set(kFreeParameters[i].parameter, kFreeParameters[i].choices[setting[i]], "");
    }
    Tally tally(workload_.waves.size());
    workload_.simulate(plan_, std::array<timing::Listener*, 1>{&tally});
    return {{tally.working, recorded_.working}, {tally.all, recorded_.all}};
  }

  std::string folder_;
  api::Trace trace_;
  api::Workload workload_;
  sim::Parameters parameters_;
  timing::Plan plan_;  // No free parameter is built into it.
  Tally recorded_{0};
  std::map<Setting, Errors> errors_;
};

using Samples = std::vector<std::unique_ptr<Sample>>;

// Moves one parameter by one choice at a time, for as long as that helps.
Setting fit(const Samples& samples, const Sample* held_out) {
  const auto loss = [&](const Setting& setting) {
    double sum = 0;
    for (const auto& sample : samples)
      sum += sample.get() != held_out ? sample->errors(setting).loss() : 0;
    return sum;
  };
  Setting best(kFreeParameters.size());
  for (size_t i = 0; i < best.size(); ++i)
    best[i] = static_cast<int>(kFreeParameters[i].choices.size() / 2);
  for (Setting before; before != best;) {
    before = best;
    for (size_t i = 0; i < best.size(); ++i) {
      for (const int step : {-1, 1}) {
        Setting next = best;
        for (next[i] += step; next[i] >= 0 && next[i] < std::ssize(kFreeParameters[i].choices) &&
                              loss(next) < loss(best);
             next[i] += step) {
          best = next;
        }
      }
    }
  }
  return best;
}

std::unique_ptr<Sample> load(const std::string& word) {
  const size_t equals = word.find('=');
  if (equals == std::string::npos) throw InputError("expected TARGET=FOLDER, not " + word);
  const std::string folder = word.substr(equals + 1);
  auto trace =
      traces::read_trace_folder(folder, {.target = isa::parse_target(word.substr(0, equals))});
  if (!trace || !trace->timed) throw InputError(folder, 0, "this is no folder with recorded times");
  return std::make_unique<Sample>(folder, std::move(*trace));
}

void run(std::vector<std::string> words) {
  const bool all_only = std::erase(words, "--all-only") != 0;
  if (words.empty()) throw InputError("usage: fit [--all-only] TARGET=FOLDER...");
  Samples samples;
  for (const std::string& word : words) samples.push_back(load(word));

  const Setting best = fit(samples, nullptr);
  for (size_t i = 0; i < best.size(); ++i) {
    std::cout << "parameter\t" << name_of(kFreeParameters[i].parameter) << '\t'
              << kFreeParameters[i].choices[best[i]] << '\n';
  }
  if (all_only) return;
  for (const auto& sample : samples) {
    const Errors& errors = sample->errors(fit(samples, sample.get()));
    std::cout << "held-out\t" << sample->folder() << '\t' << errors.working.per_wave << '\t'
              << errors.working.in_sum << '\t' << errors.all.per_wave << '\n';
  }
}

}  // namespace
}  // namespace wavesim

int main(int count, char** words) try {
  wavesim::run({words + 1, words + count});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
