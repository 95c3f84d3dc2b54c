load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("isa"))

cc_library(
    name = "isa",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = glob(["*.inc"]),
    deps = ["//support"],
)
