load("//tools/bazel:layers.bzl", "layers_from")

# The two engines are worth comparing only while neither knows the other.
package(default_visibility = layers_from(
    "hazards",
    but = ["sim"],
))

cc_library(
    name = "hazards",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//asm:builder",
        "//tools/deps:json",
    ],
)
