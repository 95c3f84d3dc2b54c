#include "sim/explorer.h"

#include <functional>
#include <queue>
#include <utility>

#include "isa/control_flow.h"
#include "isa/text.h"
#include "sim/wave.h"

namespace wavesim::sim {
namespace {

using isa::BlockId;

// Compilers' output takes two or three visits to each instruction.
constexpr int64_t kVisitsPerInstruction = 100;
constexpr int64_t kLeastBudget = 1'000'000;

// Taking this many operations over an edge costs as much as issuing an instruction.
constexpr int64_t kCarriedPerInstruction = 16;

// Forks wait at the start of a block, and those that meet there go on as one. They are taken in
// sweeps down the program, so that all arms of a branch arrive before the code after them runs.
class Search {
 public:
  Search(const Model& model, const Workload& workload)
      : program_(*workload.program),
        flow_(program_),
        log_(model, program_),
        wave_(model, workload, log_),
        stations_(flow_.blocks().size()) {
    for (uint32_t rank = 0; rank < flow_.order().size(); ++rank) {
      stations_[flow_.order()[rank]].rank = rank;
    }
  }

  Exploration run(int64_t budget) {
    Exploration result;
    launch_waves();
    while (!waiting_.empty()) {
      const auto [sweep, rank] = waiting_.top();
      waiting_.pop();
      const BlockId block = flow_.order()[rank];
      const isa::Block& code = flow_.blocks()[block];
      if (result.issued + carried_ / kCarriedPerInstruction + (code.end - code.first) > budget) {
        result.gap = {code.first, isa::cat("the simulator's budget of ", budget,
                                           " instructions ran out before all paths were run")};
        break;
      }
      result.issued += code.end - code.first;
      run_from(block, sweep);
    }
    result.findings = log_.findings(histories_);
    return result;
  }

 private:
  struct Station {
    Snapshot seen;  // All that forks have brought here.
    uint32_t rank = 0;
    bool is_reached = false;
    bool is_waiting = false;
  };
  using Turn = std::pair<uint32_t, uint32_t>;  // Sweep and rank.

  void launch_waves() {
    for (BlockId block = 0; block < stations_.size(); ++block) {
      const isa::Block& code = flow_.blocks()[block];
      if (!code.is_root) continue;
      wave_.start(program_.routine_of(code.first).entry);
      wave_.save(fork_);
      arrive(block, Edge(), 0);
    }
  }

  void run_from(BlockId block, uint32_t sweep) {
    Station& station = stations_[block];
    const isa::Block& code = flow_.blocks()[block];
    station.is_waiting = false;
    wave_.restore(station.seen);
    if (!is_meeting_place(block)) station.seen = {};
    for (isa::Index at = code.first; at < code.end; ++at) wave_.issue(at);
    wave_.save(fork_);

    for (const BlockId next : flow_.successors(block)) {
      arrive(next, edge_between(code.last(), flow_.blocks()[next].first),
             stations_[next].rank > station.rank ? sweep : sweep + 1);
    }
  }

  // Every loop has one, so other blocks need not remember what they have seen.
  bool is_meeting_place(BlockId block) const {
    const isa::Block& code = flow_.blocks()[block];
    return code.is_root || flow_.predecessors(block).size() != 1 ||
           (code.first > 0 && program_.code[code.first - 1].is(isa::Class::call));
  }

  Edge edge_between(isa::Index from, isa::Index to) const {
    const isa::Instruction& last = program_.code[from];
    if (last.is(isa::Class::call) && !last.is(isa::Class::leaves))
      return {Edge::Kind::call, from, to};
    if (last.is(isa::Class::jump) && to > 0 && program_.code[to - 1].is(isa::Class::call)) {
      return {Edge::Kind::back_from_call, from, to};
    }
    return {to == from + 1 ? Edge::Kind::falls_through : Edge::Kind::branch, from, to};
  }

  void arrive(BlockId block, const Edge& edge, uint32_t sweep) {
    Station& station = stations_[block];
    carried_ += fork_.operations.size();
    const bool brings_news = station.seen.absorb(fork_, edge, histories_);
    if (station.is_waiting || (station.is_reached && !brings_news)) return;
    station.is_reached = true;
    station.is_waiting = true;
    waiting_.emplace(sweep, station.rank);
  }

  const isa::Program& program_;
  isa::ControlFlow flow_;
  FaultLog log_;
  Histories histories_;
  Wave wave_;
  Snapshot fork_;
  int64_t carried_ = 0;  // Operations taken over edges.
  std::vector<Station> stations_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> waiting_;
};

}  // namespace

Explorer::Explorer(const Machine& machine) : model_(std::make_unique<Model>(machine)) {}
Explorer::Explorer(Explorer&&) noexcept = default;
Explorer& Explorer::operator=(Explorer&&) noexcept = default;
Explorer::~Explorer() = default;

Exploration Explorer::explore(const isa::Program& program, const ExploreOptions& options) {
  const Workload workload = model_->prepare(program, options.scope);
  return Search(*model_, workload)
      .run(options.budget.value_or(kLeastBudget + kVisitsPerInstruction * program.size()));
}

}  // namespace wavesim::sim
