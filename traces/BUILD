load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("traces"))

cc_library(
    name = "traces",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//asm:builder",
        "//tools/deps:json",
    ],
)

filegroup(
    name = "examples",
    srcs = glob(["examples/*"]),
)
