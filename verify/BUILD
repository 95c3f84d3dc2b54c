load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("verify"))

# The only library that sees both engines.
cc_library(
    name = "verify",
    srcs = glob([
        "*.cc",
        "*.inc",
    ]),
    hdrs = glob(["*.h"]),
    deps = [
        "//asm",
        "//hazards",
        "//sim/machines",
        "//sim/scoreboard",
    ],
)
