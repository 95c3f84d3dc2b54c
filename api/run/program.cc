#include "api/run/program.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <set>
#include <utility>

#include "support/error.h"

namespace wavesim::api {
namespace {

using isa::Class;
using isa::Index;
using timing::kMaxSteps;

[[noreturn]] void refuse(const wavesim::Program& program) {
  throw InputError(program.files.front(), 0,
                   cat("the run is longer than the limit of ", kMaxSteps,
                       " instructions over all waves; lower --trips, --iterations or --waves"));
}

std::optional<int64_t> parse_count(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 1) return std::nullopt;
  return value;
}

// Every place with this label, or else on this line or at this address.
std::vector<Index> find_places(const wavesim::Program& program, std::string_view option,
                               std::string_view name) {
  std::vector<Index> places;
  for (const Label& label : program.labels) {
    if (label.name == name) places.push_back(label.at);
  }
  const std::optional<int64_t> line = parse_count(name);
  for (Index at = 0; at < program.size() && places.empty(); ++at) {
    const Place& place = program.places[at];
    if (line ? place.line == *line && place.file == 0
             : name.starts_with("0x") && hexadecimal(place.address) == name) {
      places.push_back(at);
    }
  }
  if (places.empty()) {
    throw InputError(cat("--", option, ": `", name,
                         "` is no label, line or address of an instruction in ",
                         program.files.front()));
  }
  return places;
}

void read_take(const std::string& name, const wavesim::Program& program,
               timing::Steering& steering) {
  const std::vector<Index> places = find_places(program, "take", name);
  const auto goes_there = [&](const isa::Instruction& instruction) {
    return instruction.is(Class::conditional) &&
           std::ranges::count(places, instruction.target) != 0;
  };
  if (std::ranges::none_of(program.code, goes_there)) {
    throw InputError(cat("--take: no conditional branch goes to `", name, '`'));
  }
  steering.take.insert(places.begin(), places.end());
}

void read_trips(const std::string& text, const timing::Loops& loops, timing::Steering& steering) {
  const size_t equals = text.rfind('=');
  const std::optional<int64_t> trips =
      equals != std::string::npos ? parse_count(text.substr(equals + 1)) : std::nullopt;
  if (!trips) throw InputError(cat("--trips takes LABEL=N with N above 0, not `", text, '`'));
  if (*trips > kMaxSteps) refuse(loops.program());

  const std::string name = text.substr(0, equals);
  std::set<timing::LoopId> named;
  for (const Index at : find_places(loops.program(), "trips", name)) {
    const timing::LoopId loop =
        at < loops.program().size() ? loops.loop_of(loops.flow().block_of(at)) : timing::kNoLoop;
    if (loop != timing::kNoLoop) named.insert(loop);
  }
  if (named.empty()) throw InputError(cat("--trips: `", name, "` is not in a loop"));
  for (const timing::LoopId loop : named) {
    if (steering.trips.emplace(loop, *trips).second) continue;
    throw InputError(cat("--trips is given twice for the loop at `", name, "`; give one count"));
  }
}

// Takes each branch that is the only way to a loop whose trips are given.
void steer_to_loops(const timing::Loops& loops, timing::Steering& steering) {
  const std::vector<Block>& blocks = loops.flow().blocks();
  std::vector<BlockId> last_first(blocks.size());
  for (BlockId block = 0; block < blocks.size(); ++block) {
    last_first[blocks.size() - 1 - loops.rank(block)] = block;
  }
  std::vector<bool> leads_there(blocks.size());
  for (const auto& [loop, trips] : steering.trips) leads_there[loops.all()[loop].header] = true;
  for (const BlockId block : last_first) {
    const auto leads = [&](BlockId next) {
      return loops.rank(next) > loops.rank(block) && leads_there[next];
    };
    const std::span<const BlockId> ways = loops.successors(block);
    if (std::ranges::none_of(ways, leads)) continue;
    leads_there[block] = true;
    // The route leaves a loop by itself, when its trips are done.
    const timing::LoopId loop = loops.loop_of(block);
    const bool exits = loop != timing::kNoLoop && !loops.contains(loop, ways.back());
    if (!leads(ways.front()) && !exits) steering.take.insert(blocks[ways.back()].first);
  }
}

timing::Steering steering_by(const std::vector<std::string>& takes,
                             const std::vector<std::string>& trips, const timing::Loops& loops) {
  timing::Steering steering;
  for (const std::string& name : takes) read_take(name, loops.program(), steering);
  for (const std::string& text : trips) read_trips(text, loops, steering);
  if (!steering.trips.empty()) steer_to_loops(loops, steering);
  return steering;
}

// The options that do steer some kernel: a branch is taken to the label, or the loop is entered.
std::set<std::string> obeyed_options(const std::vector<std::string>& takes,
                                     const std::vector<std::string>& trips,
                                     const timing::Loops& loops) {
  timing::Steering steering = steering_by(takes, trips, loops);
  // The second trip meets all that later ones would.
  for (auto& [loop, count] : steering.trips) count = std::min<int64_t>(count, 2);
  const wavesim::Program& program = loops.program();
  std::set<Index> branched_to;
  std::set<Index> entered;
  int64_t steps = 0;
  for (const Routine* routine : timing::entry_routines(program)) {
    Index target = isa::kNoIndex;
    for (timing::Route route(loops, *routine, steering); const auto range = route.next();) {
      if ((steps += range->end - range->first) > kMaxSteps) refuse(program);
      if (range->first == target) branched_to.insert(target);
      entered.insert(range->first);
      const isa::Instruction& last = program.code[range->end - 1];
      target = last.is(Class::conditional) ? last.target : isa::kNoIndex;
    }
  }

  std::set<std::string> obeyed;
  for (const std::string& name : takes) {
    for (const Index at : find_places(program, "take", name)) {
      if (branched_to.contains(at)) obeyed.insert("--take " + name);
    }
  }
  for (const std::string& text : trips) {
    for (const auto& [loop, count] : steering_by({}, {text}, loops).trips) {
      const Index header = loops.flow().blocks()[loops.all()[loop].header].first;
      if (entered.contains(header)) obeyed.insert("--trips " + text);
    }
  }
  return obeyed;
}

// A --take contradicts each option that would be obeyed without it, and is not with it.
void refuse_contradictions(const std::vector<std::string>& takes,
                           const std::vector<std::string>& trips, const timing::Loops& loops) {
  if (takes.empty() || takes.size() + trips.size() == 1) return;
  const std::set<std::string> obeyed = obeyed_options(takes, trips, loops);
  if (obeyed.size() == takes.size() + trips.size()) return;
  for (const std::string& name : takes) {
    std::vector<std::string> others = takes;
    std::erase(others, name);
    for (const std::string& option : obeyed_options(others, trips, loops)) {
      if (obeyed.contains(option)) continue;
      throw InputError(
          cat("`--take ", name, "` contradicts `", option, "`: the path then never gets there"));
    }
  }
}

// Walks each kernel's route once, without a clock.
class PathWalker {
 public:
  PathWalker(const timing::Loops& loops, timing::Steering steering)
      : loops_(loops),
        steering_(std::move(steering)),
        iterations_(std::exchange(steering_.iterations, 1)),
        noted_by_(loops.program().size()) {}

  KernelPath walk(const Routine& routine) {
    KernelPath path{&routine};
    ++walks_;
    timing::Segment last;
    for (timing::Route route(loops_, routine, steering_); const auto range = route.next();) {
      path.steps += range->end - range->first;
      if (path.steps > (kMaxSteps - steps_) / iterations_) refuse(loops_.program());
      note(std::exchange(last, *range), range->first, path);
    }
    note(last, last.end, path);
    path.steps *= iterations_;
    steps_ += path.steps;
    return path;
  }

 private:
  void note(const timing::Segment& range, Index next, KernelPath& path) {
    if (range.end == 0 || std::exchange(noted_by_[range.first], walks_) == walks_) return;
    const BlockId block = loops_.flow().block_of(range.first);
    const timing::LoopId loop = loops_.loop_of(block);
    if (loop != timing::kNoLoop && loops_.all()[loop].header == block) {
      const auto steered = steering_.trips.find(loop);
      path.loops.push_back({range.first, steered != steering_.trips.end() ? steered->second : 1});
    }
    const std::span<const BlockId> ways = loops_.successors(block);
    const auto stays = [&](BlockId way) { return loops_.contains(loop, way); };
    const bool controls_loop =
        loop != timing::kNoLoop && (ways.size() < 2 || !std::ranges::all_of(ways, stays));
    if (loops_.program().code[range.end - 1].is(Class::conditional) && !controls_loop) {
      path.branches.push_back({range.end - 1, next != range.end});
    }
  }

  const timing::Loops& loops_;
  timing::Steering steering_;
  int64_t iterations_;
  std::vector<uint32_t> noted_by_;  // For a block's first instruction, the last walk that met it.
  uint32_t walks_ = 0;
  int64_t steps_ = 0;
};

}  // namespace

timing::Steering steering_of(const std::vector<std::string>& takes,
                             const std::vector<std::string>& trips, const timing::Loops& loops) {
  refuse_contradictions(takes, trips, loops);
  return steering_by(takes, trips, loops);
}

std::vector<KernelPath> paths_of(const timing::Loops& loops, const timing::Steering& steering) {
  PathWalker walker(loops, steering);
  std::vector<KernelPath> paths;
  for (const Routine* routine : timing::entry_routines(loops.program())) {
    paths.push_back(walker.walk(*routine));
  }
  return paths;
}

Workload workload_of(const timing::Loops& loops, const timing::Steering& steering,
                     const std::vector<KernelPath>& paths, const Occupancy& occupancy) {
  const int waves = occupancy.simds * occupancy.waves_per_simd;
  Workload workload;
  for (const KernelPath& path : paths) {
    const std::string name = path.routine->name.empty() ? "wave" : path.routine->name;
    workload.batches.push_back({name});
    workload.steps += path.steps * waves;
    for (int i = 0; i < waves; ++i) {
      const timing::Launch launch{
          .simd = i % occupancy.simds,
          .slot = i / occupancy.simds,
          .workgroup = static_cast<uint32_t>(i / occupancy.workgroup_waves)};
      workload.add_wave(waves > 1 ? cat(name, "_sm", launch.simd, "_sl", launch.slot) : name,
                        launch);
    }
  }
  if (workload.steps > kMaxSteps) refuse(loops.program());
  workload.open = [&, waves](timing::WaveId wave) {
    return std::make_unique<timing::Route>(loops, *paths[wave / waves].routine, steering);
  };
  return workload;
}

std::string name_of_place(const wavesim::Program& program, Index at) {
  const auto labels = std::ranges::equal_range(program.labels, at, {}, &Label::at);
  if (!labels.empty()) return labels.back().name;
  if (at >= program.size()) return "the end";
  return program.places[at].line != 0 ? cat(program.places[at].line)
                                      : hexadecimal(program.places[at].address);
}

}  // namespace wavesim::api
