#include "cli/launch_options.h"

namespace wavesim::cli {

std::vector<Option> launch_options() {
  return {
      {"grid", "X[,Y,Z]", "The workgroups of the launch; with --arg, the default is one"},
      {"block", "X[,Y,Z]",
       "The work-items of a workgroup; the default is the kernel's required size, else its "
       "largest"},
      {"lds", "BYTES", "Dynamic LDS, as Triton's kernels need"},
      {.name = "arg",
       .value = "VALUE",
       .help = "The next kernel argument: i32:N, u32:N, i64:N, f32:X, f64:X, hex:BYTES, a buffer "
               "zeros:SIZE or file:PATH (raw or .npy), or ? for one that is unknown",
       .repeats = true},
  };
}

api::LaunchOptions launch_of(const Arguments& arguments) {
  return api::parse_launch({arguments.value("grid"), arguments.value("block"),
                            arguments.value("lds"), arguments.all("arg")});
}

}  // namespace wavesim::cli
