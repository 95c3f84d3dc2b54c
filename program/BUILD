load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("program"))

cc_library(
    name = "program",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//isa"],
)
