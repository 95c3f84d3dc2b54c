#include "api/run/execution.h"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/launch/grid.h"
#include "sim/launch/main_loop.h"
#include "sim/launch/stale_values.h"
#include "support/error.h"

namespace wavesim::api {
namespace {

using isa::Index;
using sim::Basis;
using sim::ExecutionError;

// With no launch, loops are cut short after this many instructions: a few seconds' worth for the
// file, and a little for each further kernel.
constexpr int64_t kBudget = 25'000'000;
constexpr int64_t kMinBudget = 250'000;

// Where no result is wanted, only as many workgroups run as take about a second.
constexpr uint64_t kSampleInstructions = 4'000'000;

// The clock follows no more of a wave that never ended.
constexpr int64_t kMaxStuckSteps = 100'000;

// Straight code has one path whatever its values, and from this length on they cost too much time.
constexpr Index kLongStraightCode = 50'000;

constexpr size_t kMaxListed = 6;

class Recorder : public sim::Observer {
 public:
  Recorder(ExecutedWorkgroup& record, Watcher& watcher) : record_(record), watcher_(watcher) {}

  void before(const sim::Workgroup& workgroup, int wave, Index at) override {
    watcher_.before(workgroup, wave, at);
  }
  void after(const sim::Workgroup& /*workgroup*/, const sim::Step& step) override {
    record_.waves[step.wave].add(step);
  }

 private:
  ExecutedWorkgroup& record_;
  Watcher& watcher_;
};

std::string listed(std::vector<std::string> names) {
  if (names.size() <= kMaxListed) return join(names, ", ");
  const size_t more = names.size() - kMaxListed;
  names.resize(kMaxListed);
  return cat(join(names, ", "), " and ", more, " more");
}

std::string comparison_detail(const Comparison& comparison) {
  std::vector<std::string> clauses;
  for (const Comparison::Difference& difference : comparison.first) {
    std::vector<std::string> index;
    index.reserve(difference.index.size());
    for (const uint64_t coordinate : difference.index) index.push_back(cat(coordinate));
    clauses.push_back(
        cat('[', join(index, ", "), "] is ", difference.actual, ", not ", difference.expected));
  }
  return join(clauses, "; ");
}

bool needs_values(const wavesim::Program& program, const ExecutionOptions& options) {
  const auto branches = [](const isa::Instruction& instruction) {
    return instruction.is_any({isa::Class::branch, isa::Class::jump, isa::Class::call});
  };
  const LaunchOptions& launch = options.launch;
  return program.size() < kLongStraightCode || program.routines.size() != 1 || launch.grid ||
         launch.block || !launch.arguments.empty() || !options.results.empty() ||
         !options.expectations.empty() || !options.print.empty() ||
         std::ranges::any_of(program.code, branches);
}

Execution go_straight(const wavesim::Program& program, std::vector<ExecutedWorkgroup>& workgroups) {
  sim::ExecutedPath path(program, 0);
  for (Index at = 0; at < program.size(); ++at) {
    path.add({.at = at, .next = at + 1});
    if (program.code[at].is(isa::Class::end)) break;
  }
  workgroups.push_back({&program.routines.front(), {path}});
  return {
      .paths = {{{}, &program.routines.front()}},
      .notes = {
          "long code with no branch is timed as one wave, without values; --block executes it"}};
}

class Executor {
 public:
  Executor(const assembly::Input& input, const timing::Loops& loops,
           const timing::Steering& steering, const sim::Machine& machine, Scope scope,
           const ExecutionOptions& options)
      : program_(input.program),
        loops_(loops),
        steering_(steering),
        machine_(machine),
        scope_(scope),
        options_(options),
        launch_(options.launch),
        launcher_(input),
        watcher_(program_, options.print, options.printed_wave) {
    for (const size_t number : options.results) buffer_argument(launch_, "save", number);
    for (const Expectation& expectation : options.expectations)
      check_comparable(launch_, expectation);
    if (!launch_.grid && !launch_.arguments.empty()) launch_.grid = {1, 1, 1};
    result_.is_launch = launch_.grid.has_value();
  }

  Execution run(std::vector<ExecutedWorkgroup>& workgroups) && {
    const std::vector<const Routine*> kernels = routines();
    if (!launch_.arguments.empty()) review_arguments(launcher_.kernel_of(*kernels.front()));
    for (const Routine* routine : kernels) workgroups.push_back(launch(*routine));
    name_unexecuted();
    note_steering();
    if (wants_results()) check_results();
    result_.printouts = watcher_.printouts();
    for (std::string& note : watcher_.notes()) result_.notes.push_back(std::move(note));
    return std::move(result_);
  }

 private:
  bool wants_results() const { return !options_.results.empty() || !options_.expectations.empty(); }

  std::string line_of(Index at) const {
    const Place& place = program_.places[at];
    return place.line != 0 ? cat("line ", place.line) : hexadecimal(place.address);
  }

  // Where the file has kernels with a descriptor, a function runs only when it is called, and a
  // launch is of those kernels alone.
  std::vector<const Routine*> routines() const {
    const std::string& file = program_.files.front();
    std::vector<const Routine*> all = timing::entry_routines(program_);
    if (all.empty()) throw InputError(file, 0, "there is no kernel to run");
    const auto lacks_descriptor = [&](const Routine* one) {
      return !launcher_.kernel_of(*one).descriptor;
    };
    if (!std::ranges::all_of(all, lacks_descriptor)) {
      std::erase_if(all, [&](const Routine* one) {
        return lacks_descriptor(one) && (result_.is_launch || one->entry == Entry::function);
      });
    }
    if (all.size() == 1 || launch_.arguments.empty()) return all;
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Routine* routine : all) names.push_back(routine->name);
    throw InputError(
        file, 0, cat("arguments are for one kernel; choose it with --kernel from ", listed(names)));
  }

  std::set<size_t> wanted_buffers() const {
    std::set<size_t> wanted(options_.results.begin(), options_.results.end());
    for (const Expectation& expectation : options_.expectations) {
      wanted.insert(expectation.argument);
    }
    return wanted;
  }

  void review_arguments(const Kernel& kernel) {
    std::vector<KernelArgument> slots;
    if (kernel.metadata) slots = kernel.metadata->arguments;
    std::erase_if(slots, [](const KernelArgument& slot) { return slot.is_hidden(); });
    for (const size_t number : wanted_buffers()) {
      if (number >= slots.size() || slots[number].kind != "dynamic_shared_pointer") continue;
      throw InputError(cat("argument ", number,
                           " is in LDS, which ends with its workgroup, so it cannot be saved or "
                           "compared; --print shows LDS"));
    }
    if (launch_.arguments.size() < slots.size()) {
      result_.notes.push_back(cat("the kernel takes ", slots.size(), " arguments, and --arg gives ",
                                  launch_.arguments.size(), "; the rest are unknown"));
    }
    for (size_t number = 0; number < launch_.arguments.size(); ++number) {
      const std::optional<exec::ArrayLayout>& layout = launch_.arguments[number].layout;
      if (!layout || !layout->is_fortran_order || layout->shape.size() < 2) continue;
      result_.notes.push_back(cat("argument ", number,
                                  " is stored by columns, and the kernel gets it so; "
                                  "numpy.ascontiguousarray puts an array in rows"));
    }
  }

  std::optional<int64_t> budget() const {
    if (result_.is_launch) return std::nullopt;
    const auto spent = static_cast<int64_t>(result_.summary.executed);
    return options_.max_instructions.value_or(std::max(kBudget - spent, kMinBudget));
  }

  sim::GridOptions grid_options(int waves) const {
    sim::GridOptions grid{.progress = options_.on_workgroup};
    if (options_.may_sample && !wants_results()) grid.sample_instructions = kSampleInstructions;
    if (result_.is_launch) {
      grid.max_instructions = options_.max_instructions.value_or(grid.max_instructions);
      grid.fatal_faults = sim::FatalFaults::before_a_choice;
    } else {
      // Waves whose loops are cut short have the rest of the code to go.
      const int64_t rest = (kBudget / 100 + program_.size()) * int64_t{waves};
      grid.max_instructions = *budget() + (steering_.trips.empty() ? rest : timing::kMaxSteps);
      grid.fatal_faults = sim::FatalFaults::none;
    }
    if (options_.stale) {
      grid.make_interceptor = [this] {
        return std::make_unique<sim::StaleValues>(program_, machine_, scope_);
      };
    }
    return grid;
  }

  ExecutedWorkgroup launch(const Routine& routine, std::optional<Index> reversed = std::nullopt) {
    const std::unique_ptr<exec::Dispatch> dispatch = launcher_.dispatch(routine, launch_);
    const int waves = dispatch->waves_per_workgroup();
    if (!options_.print.empty() && watcher_.wave() >= waves) {
      throw InputError(cat("--wave: waves count from 0, and a workgroup has ", waves));
    }
    ExecutedWorkgroup record{&routine,
                             std::vector(waves, sim::ExecutedPath(program_, dispatch->entry()))};
    Watcher watcher = watcher_;
    Recorder recorder(record, watcher);
    sim::SteeredPolicy policy(loops_, steering_, dispatch->entry(), waves, budget());
    if (reversed) policy.reverse(*reversed);
    sim::GridOptions grid = grid_options(waves);
    grid.first_policy = &policy;
    grid.observer = &recorder;
    const sim::GridResult outcome = sim::try_grid(launcher_.code(), *dispatch, grid);
    if (!reversed && !outcome.error && !wants_results()) {
      reversed = sim::find_branch_to_reverse(launcher_.code(), *dispatch, loops_, steering_,
                                             policy.summary());
      if (reversed) return launch(routine, reversed);
    }

    watcher_ = std::move(watcher);
    result_.paths.push_back({policy.summary(), &routine});
    result_.summary.add(outcome.summary);
    result_.workgroups += outcome.workgroups;
    result_.untimed += outcome.summary.executed;
    for (const auto& [at, fault] : outcome.summary.faults) report_tolerated(fault);
    if (outcome.error) {
      report(*outcome.error);
    } else if (outcome.workgroups < dispatch->workgroup_count()) {
      result_.notes.push_back(cat("only ", outcome.workgroups, " of the ",
                                  dispatch->workgroup_count(),
                                  " workgroups were executed, the first ones and the last; --save "
                                  "or --expect executes all"));
    }
    const bool is_stuck = outcome.error && outcome.error->kind == ExecutionError::Kind::too_long;
    for (sim::ExecutedPath& path : record.waves) {
      if (is_stuck) path.truncate(kMaxStuckSteps);
      result_.untimed -= path.steps();
    }
    if (is_stuck) {
      result_.notes.push_back(
          cat("cycles count at most the first ", kMaxStuckSteps, " instructions of each wave"));
    }
    return record;
  }

  void report(const ExecutionError& error) {
    const bool is_limit = error.kind == ExecutionError::Kind::too_long;
    if (is_limit && !result_.is_launch && !steering_.trips.empty()) refuse_long_run(program_);
    if (!result_.is_launch && (is_limit || error.follows_choice)) {
      return result_.notes.push_back(cat("the path ends early: ", error.reason));
    }
    result_.errors.push_back(error);
    if (is_limit) return result_.gaps.push_back({error.at, error.reason});
    result_.findings.push_back(
        {.rule = std::string(rule_of(error)),
         .kind = HazardKind::order,
         .severity = error.follows_choice ? Severity::warning : Severity::error,
         .consumer = error.at,
         .message = error.reason,
         .detail = error.follows_choice
                       ? "this follows a choice on an unknown value, so it may not happen"
                       : ""});
  }

  void report_tolerated(const ExecutionError& fault) {
    if (result_.is_launch) return report(fault);
    if (fault.follows_choice || ++noted_faults_ > kMaxListed) return;
    result_.notes.push_back(
        cat("at ", line_of(fault.at), ", ", fault.reason, "; with no launch, the path goes on"));
  }

  void name_unexecuted() {
    std::set<std::string_view> seen;
    std::vector<std::string> names;
    for (const Index at : result_.summary.unexecuted) {
      if (launcher_.code().at(at).has_semantics) continue;  // It leaves the program.
      const std::string_view name = mnemonic_at(program_, at);
      if (!seen.insert(name).second) continue;
      result_.unexecuted.push_back(at);
      names.push_back(cat(name, " (", line_of(at), ')'));
    }
    if (names.empty()) return;
    result_.notes.push_back(
        cat("these could not be executed, so their results are unknown: ", join(names, ", ")));
  }

  void note_steering() {
    std::vector<std::string> overridden;
    std::vector<std::string> cut;
    std::set<Index> entered;
    for (const KernelPath& path : result_.paths) {
      for (const auto& [header, loop] : path.loops) {
        entered.insert(header);
        const std::string name = cat("the loop at ", name_of_place(program_, header));
        if (loop.basis == Basis::overridden) overridden.push_back(name);
        if (loop.basis == Basis::cut_short) {
          cut.push_back(cat(name, " (", line_of(header), ") after ", counted(loop.trips, "trip")));
        }
      }
      for (const auto& [at, branch] : path.branches) {
        if (branch.basis == Basis::overridden) overridden.push_back("the branch at " + line_of(at));
      }
    }
    if (!overridden.empty()) {
      result_.notes.push_back("--take or --trips overrides a known value in " + listed(overridden));
    }
    if (!cut.empty()) {
      result_.notes.push_back(
          cat("an endless or very long loop was cut short: waves left ", listed(cut)));
    }
    for (const auto& [loop, trips] : steering_.trips) {
      const Index header = loops_.flow().blocks()[loops_.all()[loop].header].first;
      if (entered.contains(header) || !program_.routine_of(header).selected) continue;
      result_.notes.push_back(cat("--trips has no effect on the loop at ",
                                  name_of_place(program_, header), ": no wave gets there"));
    }
  }

  // Where a finding on the kernel's results stands.
  Index end_of_kernel() const {
    const Routine& routine = *result_.paths.front().routine;
    for (Index at = routine.end; at-- > routine.first;) {
      if (program_.code[at].is(isa::Class::end)) return at;
    }
    return routine.end - 1;
  }

  // The instruction to point at, and what is wrong there.
  wavesim::Gap cause_of_unknown() const {
    const sim::RunSummary& summary = result_.summary;
    if (!summary.choices.empty()) {
      return {summary.choices.begin()->first,
              "the path rests on a choice here, not on a known value"};
    }
    if (!summary.unexecuted.empty())
      return {*summary.unexecuted.begin(), "this could not be executed"};
    if (summary.store_to_unknown)
      return {*summary.store_to_unknown, "this stores to an unknown address"};
    return {end_of_kernel(), "it is computed from an unknown value"};
  }

  std::string missing_arguments() const {
    const Kernel& kernel = launcher_.kernel_of(*result_.paths.front().routine);
    size_t count = launch_.arguments.size();
    if (kernel.metadata) {
      count = std::ranges::count(kernel.metadata->arguments, false, &KernelArgument::is_hidden);
    }
    std::vector<std::string> numbers;
    for (size_t number = 0; number < count; ++number) {
      if (number >= launch_.arguments.size() || launch_.arguments[number].is_unknown()) {
        numbers.push_back(cat(number));
      }
    }
    return cat("; a register, LDS or scratch may be read before it is written",
               numbers.empty() ? "" : ", and --arg gives no value for argument " + listed(numbers));
  }

  void check_results() {
    const auto ended_launch = [](const ExecutionError& error) { return !error.follows_choice; };
    if (std::ranges::any_of(result_.errors, ended_launch)) {
      result_.notes.emplace_back("the launch did not end, so no buffer is saved or compared");
      return;
    }
    result_.has_results = true;
    for (const size_t number : wanted_buffers()) {
      const std::optional<uint64_t> offset = launch_.arguments[number].buffer->first_unknown();
      if (!offset) continue;
      result_.has_results = false;
      const auto [at, cause] = cause_of_unknown();
      result_.gaps.push_back(
          {at, cat("byte ", *offset, " of argument ", number,
                   " is unknown, so no buffer is saved or compared: ", cause,
                   result_.summary.unexecuted.contains(at) ? "" : missing_arguments())});
    }
    if (!result_.has_results) return;
    for (const Expectation& expectation : options_.expectations) {
      const Comparison& comparison =
          result_.comparisons.emplace_back(compare(launch_, expectation, options_.tolerance));
      if (comparison.differing == 0) continue;
      result_.findings.push_back(
          {.rule = "wrong-result",
           .kind = HazardKind::order,
           .consumer = end_of_kernel(),
           .message = cat("argument ", comparison.argument, " is not as expected in ",
                          comparison.differing, " of ", comparison.elements, ' ',
                          comparison.type->name, " elements"),
           .detail = comparison_detail(comparison)});
    }
  }

  const wavesim::Program& program_;
  const timing::Loops& loops_;
  const timing::Steering& steering_;
  const sim::Machine& machine_;
  Scope scope_;
  const ExecutionOptions& options_;
  LaunchOptions launch_;
  Launcher launcher_;
  Watcher watcher_;
  size_t noted_faults_ = 0;
  Execution result_;
};

}  // namespace

std::string_view rule_of(const ExecutionError& error) {
  switch (error.kind) {
    case ExecutionError::Kind::memory_fault: return "memory-fault";
    case ExecutionError::Kind::bad_jump: return "bad-jump";
    case ExecutionError::Kind::trap: return "trap";
    default: return "deadlock";
  }
}

std::string_view mnemonic_at(const wavesim::Program& program, Index at) {
  const std::string_view text = program.places[at].text;
  const isa::Opcode opcode = program.code[at].opcode;
  return opcode != isa::kNoOpcode ? isa::name_of(opcode)
                                  : text.substr(0, text.find_first_of(" \t"));
}

Execution execute(const assembly::Input& input, const timing::Loops& loops,
                  const timing::Steering& steering, const sim::Machine& machine, Scope scope,
                  const ExecutionOptions& options, std::vector<ExecutedWorkgroup>& workgroups) {
  if (!needs_values(input.program, options)) return go_straight(input.program, workgroups);
  return Executor(input, loops, steering, machine, scope, options).run(workgroups);
}

}  // namespace wavesim::api
