#include <algorithm>

#include "isa/text.h"
#include "verify/mutation.h"

namespace wavesim::verify {
namespace {

using isa::cat;

bool mentions(const Answer& answer, std::string_view row) {
  return std::ranges::any_of(
      answer.rules, [row](const std::string& rule) { return rule.find(row) != std::string::npos; });
}

// Spoils its own copy of the machine in place, and puts it right after each trial.
class Mutator {
 public:
  Mutator(Matrix& matrix, sim::Machine machine) : matrix_(matrix), machine_(std::move(machine)) {}

  std::vector<Mutant> run() {
    for (sim::Port& port : machine_.ports) {
      shift(port.name, "first", port.first, +1);
      shift(port.name, "last", port.last, -1);
    }
    for (sim::Link& path : machine_.paths) shift(path.name, "time", path.time, -1);
    for (auto* links : {&machine_.paths, &machine_.interlocks}) {
      for (sim::Link& link : *links) change(link.name, "deleted", link.from, std::string());
    }
    for (auto* holds : {&machine_.queues, &machine_.errata}) {
      for (sim::Hold& hold : *holds) mutate(hold);
    }
    return std::move(mutants_);
  }

 private:
  void mutate(sim::Hold& hold) {
    const bool applies = hold.when != sim::Hold::When::replay || matrix_.target().may_replay();
    if (!applies) return;
    sim::Hold inert{.name = hold.name};
    change(hold.name, "deleted", hold, std::move(inert));
    for (sim::Proof& proof : hold.done) {
      if (proof.after <= 1) continue;
      change(hold.name, cat("`after` ", proof.after, " to ", proof.after - 1), proof.after,
             proof.after - 1);
    }
  }

  // Each direction is the one that asks for less.
  void shift(const std::string& row, std::string_view field, sim::Figure& figure, int by) {
    for (const bool is_strict : {false, true}) {
      std::optional<sim::Time>& time = is_strict ? figure.stricter : figure.lenient;
      if (!time) continue;
      change(
          row,
          cat('`', is_strict ? "strict_" : "", field, by > 0 ? "` raised" : "` lowered", " by 1"),
          time->slots, time->slots + by);
    }
  }

  template <typename Value>
  void change(std::string row, std::string what, Value& value, Value spoilt) {
    std::swap(value, spoilt);
    const bool noticed = changes_a_cell(row);
    std::swap(value, spoilt);
    mutants_.push_back({std::move(row), std::move(what), noticed});
  }

  bool changes_a_cell(std::string_view row) {
    sim::Explorer explorer(machine_);
    // The cells that name the row are the likeliest to change, and idle ones the least.
    const auto likelihood = [row](const Cell& cell) {
      return cell.simulator.rules.empty() ? 0 : mentions(cell.simulator, row) ? 2 : 1;
    };
    for (const int wanted : {2, 1, 0}) {
      for (const Cell& cell : matrix_.cells()) {
        if (likelihood(cell) != wanted) continue;
        if (!ask_simulator(matrix_.bench(), cell.probe, explorer).asks_the_same(cell.simulator)) {
          return true;
        }
      }
    }
    return false;
  }

  Matrix& matrix_;
  sim::Machine machine_;
  std::vector<Mutant> mutants_;
};

}  // namespace

std::vector<Mutant> mutate_machine(Matrix& matrix, const sim::Machine& machine) {
  return Mutator(matrix, machine).run();
}

}  // namespace wavesim::verify
