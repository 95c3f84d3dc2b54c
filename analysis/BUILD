load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("analysis"))

cc_library(
    name = "analysis",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = ["//exec"],
)
