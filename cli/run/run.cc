// `wavesim run`: simulates a program, or replays a trace.

#include <sys/stat.h>

#include <array>
#include <initializer_list>
#include <variant>

#include "cli/common_options.h"
#include "cli/input.h"
#include "cli/progress_bar.h"
#include "cli/run/ambiguity.h"
#include "cli/run/report.h"
#include "cli/write_file.h"
#include "traces/load.h"
#include "traces/replay/read.h"
#include "traces/replay/trace_writer.h"

namespace wavesim::cli {
namespace {

namespace replay = traces::replay;
using isa::cat;
using isa::InputError;
using timing::Figure;

constexpr int64_t kLongestLatency = 1'000'000;
constexpr int64_t kLargestWorkgroup = 32;
constexpr size_t kMostPipedBytes = size_t{1} << 30U;
constexpr std::array<std::string_view, 3> kOutputs = {"html", "perfetto", "save-trace"};

void refuse_options(const Arguments& arguments, std::initializer_list<std::string_view> options,
                    std::string_view reason) {
  for (const std::string_view option : options) {
    if (arguments.has(option)) throw InputError(cat("--", option, ' ', reason));
  }
}

sim::Machine tuned_machine(const Arguments& arguments, const isa::Target& target) {
  sim::Machine machine = machine_of(arguments, target);
  const auto tune = [&](std::string_view option, Figure figure) {
    if (const std::optional<int64_t> cycles = arguments.number(option, 0, kLongestLatency)) {
      machine.figures.set(figure, static_cast<int>(*cycles), cat("--", option));
    }
  };
  tune("vmem-latency", Figure::vmem_latency);
  tune("vmem-latency", Figure::l2_latency);
  if (arguments.has("vmem-latency"))
    machine.figures.set(Figure::vmem_first_access, 0, "--vmem-latency");
  tune("smem-latency", Figure::smem_latency);
  tune("lds-latency", Figure::lds_latency);
  return machine;
}

Occupancy occupancy_of(const Arguments& arguments, const timing::Figures& figures) {
  const std::optional<int64_t> waves = arguments.number("waves", 1, figures[Figure::wave_slots]);
  if (!waves) return {};
  const int simds = figures[Figure::simds];
  return {
      simds, static_cast<int>(*waves),
      static_cast<int>(arguments.number("workgroup-waves", 1, kLargestWorkgroup).value_or(simds))};
}

std::string trace_text(const isa::Program& program, const Workload& workload) {
  replay::TraceWriter writer(program, workload.extent == timing::Extent::whole_dispatch);
  for (const Workload::Wave& wave : workload.waves) {
    const timing::Launch& launch = wave.launch;
    writer.start_wave({wave.name, static_cast<uint32_t>(wave.batch), launch.simd, launch.slot,
                       launch.workgroup, launch.start});
    for (const auto path = workload.open(launch.wave); const auto stretch = path->next();) {
      for (isa::Index at = stretch->first; at < stretch->end; ++at)
        writer.add_step(at, stretch->recorded);
    }
  }
  return std::move(writer).finish();
}

Status run_program(const isa::Program& program, const Arguments& arguments,
                   const Console& console) {
  refuse_options(arguments, {"recorded-waits"}, "needs a trace with recorded times");
  const sim::Machine machine = tuned_machine(arguments, program.target);
  check_outputs(arguments, {kOutputs.begin(), kOutputs.end()});
  const timing::Loops loops(program);
  const timing::Steering steering = steering_of(arguments, loops);
  const std::vector<Itinerary> itineraries = itineraries_of(loops, steering);
  if (itineraries.empty()) throw InputError(program.files.front(), 0, "there is no kernel to run");
  const Workload workload =
      workload_of(loops, steering, itineraries, occupancy_of(arguments, machine.figures));
  if (arguments.has("save-trace"))
    write_file(arguments.text("save-trace"), trace_text(program, workload));

  Subject subject{.program = program,
                  .loops = loops,
                  .figures = machine.figures,
                  .workload = workload,
                  .verdict = hazards_of(loops, steering, machine, scope_of(arguments)),
                  .itineraries = itineraries,
                  .iterations = steering.iterations};
  return simulate_and_report(subject, arguments, console);
}

Status run_trace(const Trace& trace, const Arguments& arguments, const Console& console) {
  refuse_options(arguments, {"take", "trips", "iterations", "waves", "kernel"},
                 "is for programs; a trace gives the waves and their paths");
  if (!trace.timed)
    refuse_options(arguments, {"recorded-waits"}, "needs a trace with recorded times");
  const sim::Machine machine = tuned_machine(arguments, trace.program.target);
  check_outputs(arguments, {kOutputs.begin(), kOutputs.end()});
  const timing::Loops loops(trace.program);
  const Workload workload = workload_of(trace, arguments.has("recorded-waits"));
  if (arguments.has("save-trace")) {
    write_file(arguments.text("save-trace"),
               trace_text(trace.program, workload_of(trace, trace.timed)));
  }

  Subject subject{.program = trace.program,
                  .loops = loops,
                  .figures = machine.figures,
                  .workload = workload,
                  .verdict = hazards_of_all_readings(trace, machine, scope_of(arguments)),
                  .notes = trace.notes};
  if (trace.timed) subject.recording = recording_of(trace);
  if (arguments.has("recorded-waits"))
    subject.notes.emplace_back("counter waits last as long as they did in the recording");
  return simulate_and_report(subject, arguments, console);
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

// A trace or a program, whichever the operand holds.
std::variant<Trace, traces::Input> read_operand(const Arguments& arguments,
                                                const Console& console) {
  const std::string& path = arguments.only_operand();
  const traces::LoadOptions options = load_options(arguments);
  ProgressBar progress(console);
  const replay::TraceOptions trace_options{
      options.target, options.wave_size,
      static_cast<int>(arguments.number("workgroup-waves", 1, kLargestWorkgroup).value_or(0)),
      [&](int64_t steps) { progress.show(0, grouped(steps, "instruction") + " read"); }};

  if (std::optional<Trace> trace = replay::read_trace_folder(path, trace_options))
    return std::move(*trace);
  replay::Source source(path);
  if (std::optional<Trace> trace = replay::read_trace_file(source, trace_options))
    return std::move(*trace);
  if (is_regular_file(path)) return traces::load_file(path, options);
  return traces::load_text(source.rest(kMostPipedBytes), source.name(), options);
}

Status dump_machine(const Arguments& arguments, const Console& console) {
  const std::optional<isa::Target> target = load_options(arguments).target;
  if (!target || !arguments.operands.empty())
    throw InputError("--dump-machine takes --target, and no file");
  console.out << sim::write_machine(tuned_machine(arguments, *target));
  return Status::clean;
}

void refuse_bad_outputs(const Arguments& arguments) {
  for (const std::string_view option : kOutputs) {
    if (arguments.text(option) == "-")
      refuse_options(arguments, {option}, "needs a file; the report goes to stdout");
  }
}

Status run(const Arguments& arguments, const Console& console) {
  if (arguments.has("dump-machine")) return dump_machine(arguments, console);
  if (!arguments.has("timeline"))
    refuse_options(arguments, {"wave", "skip", "rows"}, "goes with --timeline");
  refuse_bad_outputs(arguments);
  if (arguments.text("format", "text") != "text") {
    refuse_options(arguments, {"timeline"}, "is text; --perfetto FILE writes a timeline as JSON");
  }
  const auto input = read_operand(arguments, console);
  if (const Trace* trace = std::get_if<Trace>(&input)) return run_trace(*trace, arguments, console);
  return run_program(std::get<traces::Input>(input).program, arguments, console);
}

constexpr std::string_view kDescription =
    R"(Simulates each kernel of a program, or replays a trace: a rocprofv3 --att folder, a gem5
GPUExec log, an MGPUSim ISA log, or a file that --save-trace wrote. Reports cycles, stalls by
cause, and the hazards that happened.

Hazards are looked for on every path of a program. Cycles come from one path, on which branches
fall through and loops make one trip, unless --take and --trips say otherwise. Where there is no
label, both take a line number or an address.

Examples:
  wavesim run kernel.s --timeline
  wavesim run kernel.s --trips .LBB0_2=64 --waves 2 --listing
  wavesim run ui_output_agent_1_dispatch_7 --target gfx942 --html run.html
  wavesim run --dump-machine --target gfx950 > machine.json)";

}  // namespace

Command run_command() {
  return {
      "run",
      "FILE",
      "Simulate a program or replay a trace: cycles, stalls and hazards",
      kDescription,
      all_of({input_options(),
              {{.name = "take",
                .value = "LABEL",
                .help = "Take the branches to this label",
                .repeats = true},
               {.name = "trips",
                .value = "LABEL=N",
                .help = "Make N trips of the loop at this label",
                .repeats = true},
               {"iterations", "N", "Repeat the code N times, back to back"},
               {"waves", "N",
                "Fill a compute unit with N waves on each SIMD; the default is one wave alone"},
               {"workgroup-waves", "N",
                "The waves that meet at a barrier; by default 4, or as a trace's start times show"},
               {"vmem-latency", "CYCLES",
                "The latency of every vector memory access, before queueing"},
               {"smem-latency", "CYCLES", "The latency of a scalar load that misses its cache"},
               {"lds-latency", "CYCLES", "The latency of LDS"},
               {"recorded-waits", "", "Take the length of each counter wait from the trace"},
               {"listing", "", "List the source with cycles and stalls for each line and loop"},
               {"timeline", "", "Draw issue, stall and write-back of each instruction of one wave"},
               {"wave", "NAME", "The wave that --timeline draws; the default is the first"},
               {"skip", "N", "Start the timeline after N instructions"},
               {"rows", "N", "Draw N instructions; the default is 200"},
               {"html", "FILE", "Write a page with a timeline of the waves and the listing"},
               {"perfetto", "FILE", "Write a timeline for Perfetto or chrome://tracing"},
               {"save-trace", "FILE", "Write the waves' paths as a wavesim trace"},
               kMachineOption,
               {"dump-machine", "", "Print the description of --target that --machine can read"},
               kOnlyOption,
               kWerrorOption,
               format_option("text|json|sarif")}}),
      run};
}

}  // namespace wavesim::cli
