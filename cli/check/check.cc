#include <algorithm>
#include <charconv>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>

#include "cli/check/baseline.h"
#include "cli/check/examiner.h"
#include "cli/check/report.h"
#include "cli/check/sweep.h"
#include "cli/common_options.h"
#include "cli/finding_text.h"
#include "cli/input.h"
#include "cli/progress_bar.h"
#include "cli/write_file.h"
#include "hazards/table.h"
#include "isa/read_log.h"
#include "traces/file_kind.h"
#include "traces/selection.h"

namespace wavesim::cli::check {
namespace {

using isa::cat;
using isa::InputError;

// Each job holds a program in memory, so a large machine does not get one for each core unasked.
constexpr unsigned kMostDefaultJobs = 8;

size_t jobs_of(const Arguments& arguments) {
  return arguments.number("jobs", 1, 1024)
      .value_or(std::clamp(std::thread::hardware_concurrency(), 1U, kMostDefaultJobs));
}

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.text("shard", "1/1");
  const char* const end = text.data() + text.size();
  size_t number = 0;
  size_t count = 0;
  const char* stop = std::from_chars(text.data(), end, number).ptr;
  if (*stop == '/') stop = std::from_chars(stop + 1, end, count).ptr;
  if (stop != end || number < 1 || number > count) {
    throw InputError(cat("--shard takes I/N with I from 1 to N, such as 2/8, not '", text, "'"));
  }
  return {number - 1, count};
}

void check_usage(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw InputError("no input; name files or folders, or `-` for standard input");
  }
  if (arguments.has("baseline") && arguments.has("write-baseline")) {
    throw InputError("give --baseline or --write-baseline, not both");
  }
  if (arguments.has("list-kernels") &&
      (arguments.has("write-baseline") || arguments.text("format") == "sarif")) {
    throw InputError("--list-kernels checks nothing, so it writes neither SARIF nor a baseline");
  }
}

// Reads the file apart from the sweep, so that it does not count as an input.
bool holds_no_code(const std::string& path, const traces::LoadOptions& options) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  try {
    traces::InputFile(std::move(bytes).str(), path, options).load(0);
  } catch (const traces::NoCode&) {
    return !traces::how_to_compile(path);
  } catch (const InputError&) {
    return false;
  }
  return false;
}

// What an earlier run wrote into a folder is no input. All else is, even if this run skips it.
std::vector<SweepFile> inputs_of(const Arguments& arguments) {
  std::vector<SweepFile> files = list_files(arguments.operands);
  const auto is_named_by = [&](std::string_view option, const SweepFile& file) {
    return arguments.has(option) && is_same_file(file.path, arguments.text(option));
  };
  std::erase_if(files, [&](const SweepFile& file) {
    return file.origin >= SweepFile::Origin::unknown &&
           (is_named_by("output", file) || is_named_by("write-baseline", file)) &&
           holds_no_code(file.path, load_options(arguments));
  });
  for (const SweepFile& file : files) isa::ReadLog::note(file.path);
  return files;
}

std::optional<Baseline> baseline_of(const Arguments& arguments) {
  if (arguments.has("write-baseline")) {
    // Asked first, because to_write() reads the file, to see that it is a baseline.
    check_outputs(arguments, {"write-baseline", "output"});
    return Baseline::to_write(arguments.text("write-baseline"));
  }
  if (arguments.has("baseline")) return Baseline::read(arguments.text("baseline"));
  return std::nullopt;
}

Verdict list_kernels(const traces::InputFile& file, size_t part) {
  const std::string& target = file.parts()[part].target;
  return {.target = target.empty() ? file.load(part).program.target.name() : target,
          .kernel_names = file.kernels(part)};
}

class Check {
 public:
  Check(const Arguments& arguments, const Console& console)
      : arguments_(arguments),
        console_(console),
        table_(table_of(arguments)),
        files_(inputs_of(arguments)),
        unmatched_(arguments.all("kernel")),
        baseline_(baseline_of(arguments)),
        output_(arguments.text("output", "-")),
        report_(make_report()),
        progress_(console) {}

  Status run() {
    const Shard shard = shard_of(arguments_);
    check_outputs(arguments_, {"output"});
    sweep(shard);
    progress_.erase();
    check_outputs(arguments_, {"output"});  // Now included files are known too.
    if (summary_.programs == 0 && summary_.failed != 0) return Status::bad_input;
    if (summary_.programs == 0 && (shard.count == 1 || !has_any_program())) refuse_empty_sweep();
    if (!unmatched_.empty() && summary_.failed == 0) refuse_unmatched_kernels();
    if (arguments_.has("write-baseline")) write_baseline();
    report_->finish(summary_);
    if (output_ != "-") {
      write_file(output_, held_.view());
      if (!arguments_.has("list-kernels")) print_summary(console_.out, summary_);
    }
    return summary_.status();
  }

 private:
  std::unique_ptr<Report> make_report() {
    std::ostream& out = output_ == "-" ? console_.out : held_;
    const std::string format = arguments_.text("format");
    if (arguments_.has("list-kernels")) return kernel_list(out, format == "json");
    if (format == "json") return json_report(out);
    if (format == "sarif") return sarif_report(out, table_);
    return text_report(out, console_.colour && output_ == "-");
  }

  void sweep(Shard shard) {
    Examiner examiner(table_, scope_of(arguments_), arguments_.has("needless"));
    const auto examine = [&](const traces::InputFile& file, size_t part) {
      if (arguments_.has("list-kernels")) return list_kernels(file, part);
      traces::Input input = file.load(part);
      note_routines(input.program);
      return examiner.examine(std::move(input));
    };
    const auto deliver = [this](Verdict& verdict, double done) {
      accept(verdict);
      progress_.show(done, cat(isa::counted(summary_.programs, "program"), ", ",
                               isa::counted(summary_.findings[isa::Severity::error], "error")));
      return console_.out.good();
    };
    run_sweep({load_options(arguments_), jobs_of(arguments_), shard, examine, deliver}, files_);
  }

  void note_routines(const isa::Program& program) {
    const std::scoped_lock lock(unmatched_mutex_);
    for (const isa::Routine& routine : program.routines)
      traces::strike_matches(unmatched_, routine.name);
  }

  // A pattern may match in another shard, so those are listed before it is called a mistake.
  void refuse_unmatched_kernels() {
    traces::LoadOptions options = load_options(arguments_);
    options.kernels = unmatched_;
    const auto deliver = [this](Verdict& verdict, double /*done*/) {
      for (const std::string& name : verdict.kernel_names) traces::strike_matches(unmatched_, name);
      return !unmatched_.empty();
    };
    run_sweep({options, jobs_of(arguments_), Shard(), list_kernels, deliver}, files_);
    if (unmatched_.empty()) return;
    throw InputError(cat("--kernel: no kernel matches '", isa::join(unmatched_, "' or '"), "' in ",
                         isa::join(arguments_.operands, ", "), "; --list-kernels names them all"));
  }

  void accept(Verdict& verdict) {
    for (const std::string& name : verdict.kernel_names) traces::strike_matches(unmatched_, name);
    // The baseline comes first, so that one serves with and without --werror.
    if (baseline_) baseline_->absorb(verdict);
    for (Diagnostic& diagnostic : verdict.diagnostics) {
      apply_werror(arguments_, {&diagnostic.finding, 1});
    }
    summary_.add(verdict);
    const bool failed = verdict.state == Verdict::State::failed;
    if (failed || !verdict.diagnostics.empty() || !verdict.gaps.empty() ||
        !verdict.kernel_names.empty()) {
      progress_.erase();
    }
    if (failed) console_.err << printable(verdict.reason) + '\n';
    if (verdict.state == Verdict::State::skipped) last_skip_ = verdict.reason;
    report_->add(verdict);
  }

  // In any shard.
  bool has_any_program() const {
    bool found = false;
    const auto deliver = [&](Verdict& verdict, double /*done*/) {
      found = verdict.state != Verdict::State::skipped;
      return !found;
    };
    run_sweep({load_options(arguments_), 1, Shard(), list_kernels, deliver}, files_);
    return found;
  }

  // A mistyped folder or kernel name must not pass for a clean result.
  [[noreturn]] void refuse_empty_sweep() const {
    if (summary_.skipped == 1) console_.err << printable(last_skip_) << '\n';
    std::vector<std::string> filters;
    if (arguments_.has("target")) filters.push_back("--target " + arguments_.text("target"));
    if (!unmatched_.empty())
      filters.push_back(cat("--kernel '", isa::join(unmatched_, "' or '"), "'"));
    throw InputError(cat("nothing was checked: ", isa::join(arguments_.operands, ", "),
                         arguments_.operands.size() == 1 ? " holds" : " hold", " no AMD GPU code",
                         filters.empty() ? "" : " that matches ", isa::join(filters, " and ")));
  }

  void write_baseline() const {
    if (summary_.failed == 0 && console_.out.good()) {
      baseline_->write();
    } else {
      console_.err << "wavesim: error: the baseline was not written, as some input was not read\n";
    }
  }

  const Arguments& arguments_;
  const Console& console_;
  const hazards::Table table_;
  const std::vector<SweepFile> files_;
  std::mutex unmatched_mutex_;
  std::vector<std::string> unmatched_;  // The patterns of --kernel that no name has matched yet.
  std::optional<Baseline> baseline_;
  const std::string output_;
  std::ostringstream held_;  // The report, until it can be written whole to --output.
  std::unique_ptr<Report> report_;
  ProgressBar progress_;
  Summary summary_;
  std::string last_skip_;
};

Status run_check(const Arguments& arguments, const Console& console) {
  check_usage(arguments);
  return Check(arguments, console).run();
}

constexpr std::string_view kDescription = R"(
Applies a hazard table on every control-flow path, and reports each missing wait state and each
missing or loose wait. A PATH is assembly, a listing, a code object, a library, a wheel or another
archive, a folder of those, or `-` for standard input.

To accept one finding, end its line with the comment `; wavesim: ignore(RULE)`. To accept all of
today's and fail only on new ones, use a baseline.

The exit status is 0 if no error was found, 1 for a hazard of severity error, 2 for bad usage or
input, and 3 if nothing was found but some code could not be read or followed.

Examples:
  wavesim check kernel.s --target gfx942
  wavesim check kernel.s --needless
  wavesim check librocrand.so --target gfx90a --kernel '*philox*'
  wavesim check kernels/ --write-baseline known.json
  wavesim check kernels/ --baseline known.json --format sarif -o wavesim.sarif
)";

}  // namespace
}  // namespace wavesim::cli::check

namespace wavesim::cli {

Command check_command() {
  return {
      "check",
      "PATH...",
      "Find missing s_nop and s_waitcnt on all paths",
      check::kDescription,
      all_of(
          {input_options(),
           {kRulesOption,
            kOnlyOption,
            {"needless", "", "Also note padding that can go, with the cycles that it costs"},
            kWerrorOption,
            {"baseline", "FILE", "Leave out the findings that this file lists"},
            {"write-baseline", "FILE", "Accept every finding, and list them in this file"},
            format_option("text|json|sarif"),
            {"output", "FILE", "Write the report there, whole or not at all", 'o'},
            {"jobs", "N", "Programs to check at once; by default one for each core, up to 8", 'j'},
            {"shard", "I/N", "Check only the Ith of N shares of the programs, counted from 1"},
            {"list-kernels", "", "Print each kernel's file, target and name, and check nothing"}}}),
      check::run_check};
}

}  // namespace wavesim::cli
