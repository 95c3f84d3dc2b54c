load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("opt"))

cc_library(
    name = "opt",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//asm:builder",
        "//hazards",
        "//sim/machines",
        "//sim/scoreboard",
        "//sim/timing",
    ],
)
