// `wavesim run`: simulates a program, or replays a trace.

#include "api/run.h"

#include "cli/common_options.h"
#include "cli/progress_bar.h"
#include "report/check.h"
#include "report/format.h"
#include "report/run.h"
#include "support/write_file.h"

namespace wavesim::cli {
namespace {

api::RunOptions options_of(const Arguments& arguments) {
  api::RunOptions options{
      .input = input_of(arguments),
      .machine = machine_of(arguments),
      .scope = scope_of(arguments),
      .werror = arguments.has("werror"),
      .workgroup_waves = arguments.number("workgroup-waves", 1, api::kMaxWorkgroupWaves),
      .take = arguments.all("take"),
      .trips = arguments.all("trips"),
      .iterations = arguments.number("iterations", 1, api::kMaxSteps),
      .waves = arguments.number("waves"),
      .recorded_waits = arguments.has("recorded-waits"),
      .listing = arguments.has("listing") || arguments.has("html"),
      .history = arguments.has("perfetto") || arguments.has("html"),
      .trace = arguments.has("save-trace")};
  if (arguments.has("timeline")) {
    api::TimelineOptions timeline{.wave = arguments.value("wave")};
    timeline.skip = arguments.number("skip", 0, api::kMaxSteps).value_or(timeline.skip);
    timeline.rows = arguments.number("rows", 1, api::kMaxTimelineRows).value_or(timeline.rows);
    options.timeline = timeline;
  }
  return options;
}

void check_usage(const Arguments& arguments) {
  if (!arguments.has("timeline")) {
    refuse_options(arguments, {"wave", "skip", "rows"}, "goes with --timeline");
  }
  for (const std::string_view option : {"html", "perfetto", "save-trace"}) {
    if (arguments.text(option) != "-") continue;
    refuse_options(arguments, {option}, "needs a file; the report goes to stdout");
  }
  if (arguments.text("format", "text") != "text") {
    refuse_options(arguments, {"timeline"}, "is text; --perfetto FILE writes a timeline as JSON");
  }
}

api::RunResult run_with_progress(const Arguments& arguments, const Console& console) {
  ProgressBar bar(console);
  api::RunOptions options = options_of(arguments);
  if (console.progress) {
    options.on_progress = [&](int64_t done, int64_t total) {
      bar.show(api::ratio(done, total),
               total != 0 ? "simulating" : report::grouped(done, "instruction") + " read");
    };
  }
  return api::run({arguments.only_operand()}, options);
}

void write_files(const api::RunResult& result, const Arguments& arguments) {
  const auto html = arguments.value("html");
  const auto perfetto = arguments.value("perfetto");
  const auto trace = arguments.value("save-trace");
  check_outputs({{"html", html}, {"perfetto", perfetto}, {"save-trace", trace}});
  if (trace) write_file(*trace, *result.trace);
  if (html) write_file(*html, report::html_page(result));
  if (perfetto) write_file(*perfetto, report::perfetto_trace(result));
}

Status dump_machine(const Arguments& arguments, const Console& console) {
  if (!arguments.has("target") || !arguments.operands.empty()) {
    throw InputError("--dump-machine takes --target, and no file");
  }
  console.out << api::dump_machine({.target = arguments.value("target")}, machine_of(arguments));
  return Status::clean;
}

Status run(const Arguments& arguments, const Console& console) {
  if (arguments.has("dump-machine")) return dump_machine(arguments, console);
  check_usage(arguments);
  api::RunResult result = run_with_progress(arguments, console);
  write_files(result, arguments);
  if (!arguments.has("listing")) result.listing.reset();  // It was for the page.

  const std::string format = arguments.text("format", "text");
  if (format == "text") report::print_text(console.out, result, console.colour);
  if (format == "json") report::print_json(console.out, result);
  if (format == "sarif") report::print_sarif(console.out, result.program->files.front(), result);
  return result.status();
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
